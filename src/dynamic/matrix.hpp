// A CSR matrix whose value type, index type and side are chosen at run time.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "src/dynamic/types.hpp"
#include "tamis/sparse.hpp"

namespace tamis::dynamic {

/// Zero-based, and all on one side. They are checked where they are first used.
struct CsrArrays {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  const void* row_offsets = nullptr;  ///< `rows` + 1 of them, or null with no entries
  const void* columns = nullptr;
  bool has_wide_indices = false;  ///< 64 bits, not 32
  In values{};
};

/// Its copies share its arrays. Work on the GPU is in the order of the `Side`'s stream.
class Matrix {
 public:
  Matrix() = default;
  /// Borrows them.
  explicit Matrix(const CsrArrays& arrays);

  template <Scalar T, Index I, class Where>
  Matrix(Csr<T, I, Where> csr)
      : Matrix(CsrArrays{csr.rows, csr.cols, csr.row_offsets.data(), csr.columns.data(),
                         sizeof(I) > sizeof(std::int32_t), In::of(csr.view().values)}) {
    owner_ = std::make_shared<Csr<T, I, Where>>(std::move(csr));
  }

  const CsrArrays& arrays() const { return arrays_; }

  /// Calls `use` with a CsrView.
  auto visit(auto use) const {
    return with_value_type(arrays_.values.type, [&]<class T>(T) {
      const auto on = [&]<class Where>(Where) {
        return arrays_.has_wide_indices ? use(view<T, std::int64_t, Where>())
                                        : use(view<T, std::int32_t, Where>());
      };
      return arrays_.values.on_gpu ? on(Gpu{}) : on(Cpu{});
    });
  }

  /// Makes a `Result` by calling `make(view, where)`, with the matrix on that side. A host matrix
  /// is copied to the GPU for the call. Throws ArgumentError for a device matrix and the CPU.
  template <class Result>
  Result make_on(Side side, auto make) const {
    const Matrix there = is_on(side) ? *this : copy_on(side);
    return there.visit([&]<class T, class I, class Where>(CsrView<T, I, Where> view) -> Result {
      return make(view, std::get<Where>(side));
    });
  }

  /// Throws as `make_on` does.
  Matrix copy_on(Side side) const;
  /// The same, but a host matrix that owns its arrays shares them.
  Matrix kept_on(Side side) const {
    return owner_ && is_on(side) && !arrays_.values.on_gpu ? *this : copy_on(side);
  }
  /// The same, of arrays whose indices start from `base`. The copy's start from 0. Synchronises,
  /// and also throws ArgumentError if they are malformed.
  Matrix checked_copy(IndexBase base, Side side) const;
  /// With values of a type that holds these. It borrows the pattern.
  Matrix widened(ValueType type, Side side) const;
  Matrix transposed(Side side) const;
  /// This matrix times another of the same types.
  Matrix times(const Matrix& right, Side side) const;
  /// As `PlanReport::pattern_hash`. It is found where the matrix is.
  std::uint64_t pattern_hash(Stream stream) const;

 private:
  bool is_on(Side side) const { return arrays_.values.on_gpu == std::holds_alternative<Gpu>(side); }

  template <class T, class I, class Where>
  CsrView<T, I, Where> view() const {
    const auto offsets = static_cast<std::size_t>(arrays_.row_offsets ? arrays_.rows + 1 : 0);
    return {arrays_.rows,
            arrays_.cols,
            {static_cast<const I*>(arrays_.row_offsets), offsets},
            {static_cast<const I*>(arrays_.columns), arrays_.values.size()},
            arrays_.values.span<const T, Where>()};
  }

  CsrArrays arrays_;
  std::shared_ptr<const void> owner_;
};

/// Copies to memory on `side`, in the order of its stream, and is done with host memory when it
/// returns. Throws ArgumentError for device memory and the CPU.
void copy_to(Side side, const void* from, bool from_gpu, std::size_t bytes, void* to);

}  // namespace tamis::dynamic
