// The b and the first guess of a solve command. One process has all of their rows, or some.
#pragma once

#include <algorithm>
#include <complex>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/input/input_file.hpp"
#include "formats/narrow_value.hpp"
#include "src/cli/commands.hpp"
#include "src/dynamic/open_matrix.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::cli {

using OptionalFile = std::optional<detail::InputFile>;

/// These are read before the matrix, since a complex one makes the whole problem complex.
struct GivenVectors {
  using Vectors = std::optional<MultiVector<std::complex<double>>>;

  std::string source_of_b;
  Vectors b;
  Vectors first_guess;

  bool is_complex() const;
};

/// Throws ArgumentError unless the vectors fit the matrix and each other.
GivenVectors read_given_vectors(const OptionalFile& rhs, const OptionalFile& first_guess,
                                const dynamic::OpenMatrix& matrix);

/// A row for each node; none without a file.
MultiVector<double> read_coordinates(const OptionalFile& file);

/// Whether A times ones would be nothing but the rounding of these rows' values.
template <Scalar T, Index I>
bool rows_sum_to_zero(const Csr<T, I>& rows) {
  for (std::int64_t row = 0; row < rows.rows; ++row) {
    T sum{};
    double size = 0;
    for (auto e = rows.row_offsets[row]; e < rows.row_offsets[row + 1]; ++e) {
      sum += rows.values[e];
      size += std::abs(rows.values[e]);
    }
    if (!(std::abs(sum) <= 1e-4 * size)) return false;  // Files often keep six digits, or fewer.
  }
  return true;
}

/// One process's rows of b and x.
template <Scalar T>
struct Problem {
  std::string source_of_b;
  MultiVector<T> b;
  MultiVector<T> x;

  /// `own` is the matrix's rows from `first_row` on, and x has `unknowns` from there. `on_all` says
  /// whether a fact holds for every process.
  template <Index I>
  Problem(GivenVectors given, const Csr<T, I>& own, std::int64_t first_row, std::int64_t unknowns,
          const std::function<bool(bool)>& on_all = std::identity{})
      : source_of_b(std::move(given.source_of_b)),
        b(share_of(given.b, given.b ? given.b->vectors : 1, first_row, own.rows)),
        x(share_of(given.first_guess, b.vectors, first_row, unknowns)) {
    if (given.b) return;
    const bool varies = on_all(rows_sum_to_zero(own));
    source_of_b = varies ? "A times v, where v[j] = 1 + (j mod 7) / 8, as A's rows sum to zero"
                         : "A times ones";
    for (std::int64_t row = 0; row < own.rows; ++row) {
      for (I e = own.row_offsets[row]; e < own.row_offsets[row + 1]; ++e) {
        b.elements[row] +=
            own.values[e] * (varies ? 1 + static_cast<double>(own.columns[e] % 7) / 8 : 1);
      }
    }
  }

 private:
  /// Zeros if none is given. A single vector serves for every column.
  static MultiVector<T> share_of(const GivenVectors::Vectors& given, std::int64_t columns,
                                 std::int64_t first_row, std::int64_t rows) {
    MultiVector<T> share{rows, columns, detail::host_array<T>(rows * columns)};
    for (std::int64_t v = 0; given && v < columns; ++v) {
      const auto from = given->column(given->vectors == 1 ? 0 : v).subspan(first_row, rows);
      std::ranges::transform(from, share.column(v).begin(), detail::narrow_value<T>);
    }
    return share;
  }
};

}  // namespace tamis::cli
