// What the public sum, product and assembly share.
#pragma once

#include "kernels/sparse/canonical.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis::detail {

/// A caller's checked matrix in canonical form, for one set of values after another.
template <Scalar T, Index I, class Where>
class Operand {
 public:
  Operand(CsrView<T, I, Where> matrix, Where where)
      : entries(matrix.nnz()),
        given_(pattern_of(matrix)),
        canonical_(given_, where),
        scratch_(canonical_.scratch_size(), where) {
    if (entries == 0) keep_pattern(where);  // The caller's may have no offsets.
  }

  /// Until `keep_pattern`, it may refer to the caller's arrays.
  CsrPattern<Unsigned<I>> pattern() const {
    return owns_pattern() ? canonical_.pattern.view() : given_;
  }
  void keep_pattern(Where where) {
    if (!owns_pattern()) canonical_.pattern = own_pattern(given_, where);
  }
  const DeviceScalar<T>* values(SpanOn<const T, Where> given, Where where) {
    return canonical_.values(device_pointer(given.data()), scratch_.data(), where);
  }

  std::int64_t entries;  ///< of the caller's arrays

 private:
  bool owns_pattern() const { return !canonical_.pattern.offsets.empty(); }

  CsrPattern<Unsigned<I>> given_;
  Canonical<Unsigned<I>, Where> canonical_;
  Array<DeviceScalar<T>, Where> scratch_;
};

/// Gives `result` that pattern, and room for its values.
template <Scalar T, Index I, class Where>
void take_pattern(Csr<T, I, Where>& result, OwnedPattern<Unsigned<I>, Where> pattern, Where where) {
  result.row_offsets = signed_copy<I>(pattern.offsets.data(), pattern.offsets.size(), where);
  result.columns = signed_copy<I>(pattern.columns.data(), pattern.columns.size(), where);
  pattern = {};
  result.values = new_buffer<T>(result.columns.size(), where);
}

template <Scalar T, Index I, class Where>
void require_operands(CsrView<T, I, Where> result, std::int64_t entries,
                      SpanOn<const T, Where> a_values, std::int64_t a_entries,
                      SpanOn<const T, Where> b_values, std::int64_t b_entries) {
  require_length("a_values", a_values.size(), a_entries);
  require_length("b_values", b_values.size(), b_entries);
  require_length("the result's values", result.values.size(), entries);
  require_length("the result's columns", result.columns.size(), entries);
  require_length("the result's offsets", result.row_offsets.size(), result.rows + 1);
  require_apart("a_values", a_values, result.values);
  require_apart("b_values", b_values, result.values);
}

}  // namespace tamis::detail
