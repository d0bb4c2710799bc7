// What a solve command is given: b, and the types to work in. One process has all rows, or some.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "bench/cases.hpp"
#include "bench/text.hpp"
#include "src/cli/commands.hpp"

namespace tamis::cli {

/// What is given of b before the matrix is read, since a complex b makes the whole problem complex.
struct RightHandSide {
  std::string source = "A times ones";
  std::optional<std::vector<std::complex<double>>> values{};

  bool is_complex() const {
    return values && std::ranges::any_of(*values, [](auto value) { return value.imag() != 0; });
  }
};

inline RightHandSide find_rhs(const SolveArguments& arguments, const bench::Case& matrix) {
  if (!arguments.rhs.empty()) {
    return {arguments.rhs, read_matrix_market_vector<std::complex<double>>(arguments.rhs)};
  }
  const auto* file = std::get_if<std::filesystem::path>(&matrix.source);
  if (file == nullptr) return {};
  if (!std::filesystem::is_regular_file(*file))
    return {"A times ones; a pipe isn't searched for b"};
  auto archived = read_matrix_market_rhs<std::complex<double>>(*file);
  return archived ? RightHandSide{"the archive's", std::move(archived)} : RightHandSide{};
}

/// The elements of b that belong to `own`, which is the rows of a square matrix from `first_row`.
template <Scalar T, Index I>
std::vector<T> make_b(const RightHandSide& rhs, const Csr<T, I>& own, std::int64_t first_row) {
  if (rhs.values && std::ssize(*rhs.values) != own.cols) {
    throw ArgumentError(fmt::format("b ({}) has {}, but the matrix has {}", rhs.source,
                                    bench::counted(std::ssize(*rhs.values), "element", "elements"),
                                    bench::counted(own.cols, "row", "rows")));
  }
  std::vector<T> b(own.rows);
  for (std::int64_t row = 0; row < own.rows; ++row) {
    if (!rhs.values) {
      for (I e = own.row_offsets[row]; e < own.row_offsets[row + 1]; ++e) b[row] += own.values[e];
    } else if constexpr (ComplexScalar<T>) {
      b[row] = (*rhs.values)[first_row + row];
    } else {
      b[row] = (*rhs.values)[first_row + row].real();
    }
  }
  return b;
}

}  // namespace tamis::cli
