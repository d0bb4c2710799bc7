// What a solve command is given: b, and the types to work in. One process has all rows, or some.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "bench/cases.hpp"
#include "bench/text.hpp"
#include "formats/read/vectors.hpp"
#include "src/cli/commands.hpp"

namespace tamis::cli {

/// What is given of b before the matrix is read, since a complex b makes the whole problem complex.
struct RightHandSide {
  std::string source = "A times ones";
  std::optional<MultiVector<std::complex<double>>> values{};  ///< As long as the matrix has rows

  std::int64_t columns() const { return values ? values->vectors : 1; }
  bool is_complex() const {
    return values &&
           std::ranges::any_of(values->elements, [](auto value) { return value.imag() != 0; });
  }
};

/// `file` is that of --rhs, if there is one.
inline RightHandSide find_rhs(const std::optional<detail::InputFile>& file,
                              const bench::OpenMatrix& matrix) {
  auto given =
      file ? detail::read_any_vectors<double>(*file, matrix.rows()) : matrix.archived_rhs();
  if (!given) return {};
  RightHandSide rhs{file ? file->name() : "the archive's",
                    vectors_as<std::complex<double>>(std::move(*given))};
  if (const std::int64_t length = rhs.values->length; length != matrix.rows()) {
    throw ArgumentError(fmt::format("b ({}) has {}, but the matrix has {}", rhs.source,
                                    bench::counted(length, "element", "elements"),
                                    bench::counted(matrix.rows(), "row", "rows")));
  }
  if (rhs.columns() != 1) {
    throw ArgumentError(
        fmt::format("b ({}) has {} columns, but a solve takes one", rhs.source, rhs.columns()));
  }
  return rhs;
}

/// The elements of a column of b that belong to `own`, which is the matrix's rows from `first_row`.
template <Scalar T, Index I>
std::vector<T> make_b(const RightHandSide& rhs, const Csr<T, I>& own, std::int64_t first_row,
                      std::int64_t column = 0) {
  std::vector<T> b(own.rows);
  for (std::int64_t row = 0; row < own.rows; ++row) {
    if (!rhs.values) {
      for (I e = own.row_offsets[row]; e < own.row_offsets[row + 1]; ++e) b[row] += own.values[e];
    } else if constexpr (ComplexScalar<T>) {
      b[row] = rhs.values->column(column)[first_row + row];
    } else {
      b[row] = rhs.values->column(column)[first_row + row].real();
    }
  }
  return b;
}

}  // namespace tamis::cli
