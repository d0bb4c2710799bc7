// Entries decoded for a product with several vectors, in one form whatever their layout and coding.
#pragma once

#include <cstdint>

#include "src/spmv/cpu/layout.hpp"

namespace tamis::detail::cpu {

/// Several vectors, as the columns of a matrix. One of the strides is 1.
template <class V>
struct Strided {
  V* first;
  std::int64_t element_stride;
  std::int64_t vector_stride;

  V& operator()(std::int64_t element, std::int64_t vector) const {
    return first[element * element_stride + vector * vector_stride];
  }
  Strided from(std::int64_t element, std::int64_t vector) const {
    return {&(*this)(element, vector), element_stride, vector_stride};
  }
};

/// Lists of columns, each for `height` consecutive rows of a block. Few enough to stay in the
/// first-level cache while each tile of the vectors meets them.
template <class V>
struct Batch {
  static constexpr int max_columns = 640;
  static constexpr int max_lists = 128;

  struct List {
    std::uint32_t row;
    std::uint16_t end;  ///< in `columns`, where the next list starts
    bool overwrites;    ///< the rows hold nothing yet, and aren't read
  };

  /// 0 for scattered entries, which have `rows` in place of `lists`.
  int height;
  bool is_transposed;  ///< lists only: their rows are columns, and their columns rows
  int list_count;
  int column_count;
  List lists[max_lists];
  std::uint32_t rows[max_columns];
  std::uint32_t columns[max_columns];
  V values[max_columns * max_slice_height];  ///< `height` for each column
};

}  // namespace tamis::detail::cpu
