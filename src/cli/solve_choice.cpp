#include "src/cli/solve_choice.hpp"

#include <bit>

#include "src/runtime/hash.hpp"

namespace tamis::cli {
namespace {

// Of the value to 24 bits, so that a matrix which is Hermitian up to rounding counts as such.
std::uint64_t hash_entry(std::int64_t row, std::int64_t column, std::complex<double> value) {
  using detail::hash;
  const auto rounded = [](double part) {
    return (std::bit_cast<std::uint64_t>(part + 0.0) + (1U << 28)) >> 29;
  };
  return hash(hash(hash(hash(row) + column) + rounded(value.real())) + rounded(value.imag()));
}

}  // namespace

template <Scalar T, Index I>
MatrixTraits traits_of(const Csr<T, I>& own, std::int64_t first_row) {
  MatrixTraits traits{.complex = ComplexScalar<T>};
  for (std::int64_t i = 0, row = first_row; i < own.rows; ++i, ++row) {
    T diagonal{};
    for (I e = own.row_offsets[i]; e < own.row_offsets[i + 1]; ++e) {
      const T value = own.values[e];
      if (own.columns[e] == row) diagonal = value;
      if (value == T{}) continue;
      traits.asymmetry += hash_entry(row, own.columns[e], value) -
                          hash_entry(own.columns[e], row, std::conj(value));
    }
    if (!(std::real(diagonal) > 0)) ++traits.nonpositive_diagonals;
    if (diagonal == T{} && !traits.has_zero_on_diagonal()) traits.first_zero_on_diagonal = row;
  }
  return traits;
}

MethodChoice choose_methods(const MatrixTraits& traits) {
  const std::string symmetric = traits.complex ? "Hermitian" : "symmetric";
  if (traits.asymmetry != 0) return {{"bicgstab", "gmres"}, "the matrix isn't " + symmetric};
  if (traits.nonpositive_diagonals > 0)
    return {{"bicgstab", "gmres"}, "the diagonal isn't all positive"};
  return {{"cg", "bicgstab", "gmres"}, "the matrix is " + symmetric + ", with a positive diagonal"};
}

template MatrixTraits traits_of(const Csr<double, std::int32_t>&, std::int64_t);
template MatrixTraits traits_of(const Csr<double, std::int64_t>&, std::int64_t);
template MatrixTraits traits_of(const Csr<std::complex<double>, std::int32_t>&, std::int64_t);
template MatrixTraits traits_of(const Csr<std::complex<double>, std::int64_t>&, std::int64_t);

}  // namespace tamis::cli
