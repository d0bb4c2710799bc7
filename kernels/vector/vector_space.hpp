// A square operator, and the means to work on its vectors, which processes may share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "kernels/backend/pass_runner.hpp"
#include "kernels/vector/own_launches.hpp"
#include "src/runtime/mailbox.hpp"
#include "tamis/operator.hpp"

namespace tamis::detail {

/// Nothing here waits for a GPU unless it says so. Only a source that includes `run_pass.hpp` can
/// run passes and tasks.
template <Scalar T, class Where>
class VectorSpace {
 public:
  using V = DeviceScalar<T>;

  explicit VectorSpace(Operator<T, Where> matrix);

  const Operator<T, Where>& matrix() const { return matrix_; }
  bool is_distributed() const { return static_cast<bool>(matrix_.distribution.all_reduce); }
  std::int64_t size() const { return matrix_.size; }
  std::int64_t first_row() const { return is_distributed() ? matrix_.distribution.first_row : 0; }
  std::int64_t total_size() const {
    return is_distributed() ? matrix_.distribution.total_rows : size();
  }

  /// Uninitialised, and alive for as long as this is.
  template <class Element>
  Element* allocate(std::size_t count) {
    if constexpr (!is_gpu<Where>) require_host_memory(1.0 * count * sizeof(Element), "a solver");
    auto& array = arrays_.emplace_back(count * sizeof(Element), matrix_.where);
    // The check for the next array only counts memory that has been touched.
    if constexpr (!is_gpu<Where>) map_pages(array.data(), array.size());
    return reinterpret_cast<Element*>(array.data());
  }
  /// Never null, even for a process with no rows: null means that a vector is not in use.
  V* new_vector() { return allocate<V>(std::max<std::int64_t>(size(), 1)); }
  SpanOn<T, Where> span(V* vector) const { return {reinterpret_cast<T*>(vector), length()}; }
  SpanOn<const T, Where> span(const V* vector) const {
    return {reinterpret_cast<const T*>(vector), length()};
  }

  /// Where work goes now: the matrix's own place, or the one that records a graph.
  Where on() const { return on_; }
  void redirect(Where to, const auto& work) {
    struct Restore {
      VectorSpace& space;
      ~Restore() { space.on_ = space.matrix_.where; }
    } const restore{*this};
    on_ = to;
    work();
  }

  void fill_zero(V* vector);
  void copy(const V* from, V* to);

  /// y = A x
  void apply(const V* x, V* y) { matrix_.apply(span(x), span(y), on_); }
  /// y = A x; *dot = conj(w) . y
  void apply_dot(const V* x, V* y, const V* w, V* dot);

  /// Runs a pass, whose sums are those of all processes.
  template <class P>
  void run(const P& pass) {
    run(pass, size());
  }

  /// Runs a pass, waits, and gives the host its sums in place of finishing it.
  template <class P>
  passes::SumsOf<P> measure(const P& pass) {
    double* sums = measured_.get()->data();
    runner_.run(pass, size(), on_, passes::Handover{is_distributed() ? shared_sums_ : sums});
    if (is_distributed()) {
      all_reduce(shared_sums_, passes::sum_count<P>);
      copy_elements(shared_sums_, passes::sum_count<P>, sums, on_);
    }
    synchronize(on_);
    passes::Totals<P> totals;
    std::copy_n(sums, totals.count, totals.values);
    return __builtin_bit_cast(passes::SumsOf<P>, totals);
  }

  /// Runs a pass whose sums are this process's alone, so that several can share an `all_reduce`.
  template <class P>
  void run_locally(const P& pass) {
    runner_.run(pass, size(), on_);
  }

  void all_reduce(double* sums, std::size_t count) {
    if (is_distributed()) matrix_.distribution.all_reduce({sums, count}, on_);
  }

  /// Whether any process says so. Waits if there are several.
  bool any(bool own);

  template <class Task>
  void run_task(const Task& task, std::int64_t count = 1) {
    runner_.run_task(task, count, on_);
  }

 private:
  std::size_t length() const { return static_cast<std::size_t>(size()); }

  template <class P>
  void run(const P& pass, std::int64_t elements) {
    if (passes::sum_count<P> == 0 || !is_distributed()) return runner_.run(pass, elements, on_);
    runner_.run(pass, elements, on_, passes::Handover{shared_sums_});
    all_reduce(shared_sums_, passes::sum_count<P>);
    runner_.run(pass, 0, on_, passes::Handover{nullptr, shared_sums_});
  }

  Operator<T, Where> matrix_;
  Where on_ = matrix_.where;
  passes::Runner<Where> runner_{on_};
  std::vector<Array<std::byte, Where>> arrays_;
  Mailbox<std::array<double, passes::max_sums>, Where> measured_;
  double* shared_sums_ = nullptr;
  V* one_ = nullptr;
};

}  // namespace tamis::detail
