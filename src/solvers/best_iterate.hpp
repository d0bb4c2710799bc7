// However a solve ends, the caller's x is the best that was checked.
#pragma once

#include <utility>

#include "kernels/vector/vector_space.hpp"
#include "src/runtime/arguments.hpp"
#include "tamis/solvers.hpp"

namespace tamis::detail {

template <Scalar T, class Where>
class BestIterate {
 public:
  using V = DeviceScalar<T>;

  explicit BestIterate(VectorSpace<T, Where>& space) : space_(space) {}

  /// Comes before x is corrected. Returns where to copy x, or null if a better one is there.
  V* backup() { return std::exchange(is_in_x, false) ? copy_ : nullptr; }

  /// Checks the vectors, and calls `solve(b, x)`. Then it leaves the best in x, even after an
  /// exception, and waits, as work in flight may use what the caller is about to free.
  SolveResult restore_after(std::int64_t rows, SpanOn<const T, Where> b, SpanOn<T, Where> x,
                            const auto& solve) {
    require_length("b", b.size(), rows);
    require_length("x", x.size(), space_.size());
    require_disjoint("b", b, "x", x);
    SolveResult result;
    try {
      result = solve(device_pointer(b.data()), device_pointer(x.data()));
    } catch (...) {
      restore(device_pointer(x.data()));
      throw;
    }
    restore(device_pointer(x.data()));
    return result;
  }

  bool is_in_x = true;

 private:
  void restore(V* x) {
    if (!std::exchange(is_in_x, true)) space_.copy(copy_, x);
    synchronize(space_.on());
  }

  VectorSpace<T, Where>& space_;
  V* copy_ = space_.new_vector();
};

}  // namespace tamis::detail
