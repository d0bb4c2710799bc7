// Reading or generating some of a matrix's rows, without ever holding the others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>

#include "tamis/generators.hpp"

namespace tamis::detail {

/// By default, all rows.
struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();

  bool holds(std::int64_t row) const { return begin <= row && row < end; }
  std::int64_t size() const { return end - begin; }
  RowRange within(std::int64_t rows) const { return {std::min(begin, rows), std::min(end, rows)}; }
};

/// Told of entries in a row, perhaps several times, by one thread at a time.
using EntryCounter = std::function<void(std::int64_t row, std::int64_t entries)>;

void count_generated_entries(const GeneratorSpec& spec, RowRange rows, const EntryCounter& count);

/// The rows, counted from the first of them, with the whole matrix's columns.
template <Scalar T, Index I>
Csr<T, I> generate_rows(const GeneratorSpec& spec, RowRange rows);

}  // namespace tamis::detail
