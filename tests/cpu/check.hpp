// Builds matrices for the CPU plan's tests, and checks its products.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tamis/csr.hpp"
#include "tamis/plan_report.hpp"

namespace tamis::test {

using Matrix = Csr<double>;
using Columns = std::vector<std::int32_t>;

/// The same number for the same arguments, everywhere.
std::uint64_t random_bits(std::uint64_t a, std::uint64_t b = 0);
std::int32_t random_below(std::int32_t limit, std::uint64_t a, std::uint64_t b = 0);
/// In (-1, 1), with a full mantissa.
double random_value(std::uint64_t a, std::uint64_t b = 0);
std::vector<double> random_vector(std::int64_t size, std::uint64_t seed);

/// A matrix of distinct values. Columns outside it are dropped; the rest keep their order.
Matrix build(std::int32_t rows, std::int32_t cols,
             const std::function<Columns(std::int32_t row)>& columns_of);

/// Each row has an entry at each of these distances from the main diagonal.
Matrix banded(std::int32_t rows, const Columns& offsets);
/// `length` columns a row, drawn within `reach` of the main diagonal.
Matrix random_band(std::int32_t rows, int length, std::int32_t reach);
/// `length` columns a row, drawn from them all.
Matrix random_rows(std::int32_t rows, std::int32_t cols, int length);
/// Diagonals, a random band, scattered rows, one huge row and empty rows, one below the other.
Matrix unlike_parts();

Matrix with_values(Matrix matrix, const std::function<double(std::int64_t entry)>& value_of);

/// `large` packs a matrix with the savings that only far larger ones get.
enum class AsIf : std::uint8_t { its_size, large };

PlanReport report_of(const Matrix& matrix, AsIf size = AsIf::its_size);
/// The region of the report with the most entries.
PlanRegion main_region(const Matrix& matrix, AsIf size = AsIf::its_size);

/// Expects products within the error bound, with infinities in x reaching only their own rows, and
/// the same bits from every instruction set and several thread counts.
template <Scalar T, Index I = std::int32_t>
void expect_right_products(const Matrix& matrix, AsIf size = AsIf::its_size);

/// The same for all four value types, and both index types.
void expect_right_products_in_every_type(const Matrix& matrix, AsIf size = AsIf::its_size);

}  // namespace tamis::test
