#include "bench/harness/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::bench {
namespace {

/// Of either sign, with a magnitude in [0.5, 1]: no entry can go missing unseen, and no product
/// overflows. Hashed, so that reading a wrong column shows.
double element_of_x(std::uint64_t index) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::uint64_t bits = (index + 1) * golden_ratio;
  bits = (bits ^ (bits >> 32)) * golden_ratio;
  const double magnitude = 0.5 + static_cast<double>(bits << 1) * 0x1p-65;
  return bits >> 63 ? -magnitude : magnitude;
}

template <class V>
bool is_finite(V value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// Quicker than std::abs, and safe: a wide type's range holds the square of any narrow value.
template <class Wide>
auto modulus(Wide value) {
  if constexpr (std::is_floating_point_v<Wide>) {
    return std::abs(value);
  } else {
    return std::sqrt(value.real() * value.real() + value.imag() * value.imag());
  }
}

template <Scalar T>
std::string to_text(T value) {
  if constexpr (ComplexScalar<T>) return fmt::format("{}{:+}i", value.real(), value.imag());
  return fmt::format("{}", std::real(value));
}

}  // namespace

template <Scalar T>
template <Index I>
Reference<T>::Reference(CsrView<T, I> matrix) : x_(detail::host_array<T>(matrix.cols)) {
  detail::require_host_memory(static_cast<double>(matrix.rows) * sizeof(Row), "the reference");
  rows_ = std::make_unique_for_overwrite<Row[]>(matrix.rows);
  detail::map_pages(rows_.get(), matrix.rows * sizeof(Row));

  const std::span parts(reinterpret_cast<Real*>(x_.data()), x_.size() * (ComplexScalar<T> ? 2 : 1));
#pragma omp parallel for
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = static_cast<Real>(element_of_x(i));

#pragma omp parallel for schedule(dynamic, 256)
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    const I begin = matrix.nnz() > 0 ? matrix.row_offsets[row] : 0;
    const I end = matrix.nnz() > 0 ? matrix.row_offsets[row + 1] : 0;
    Wide sum{};
    WideReal magnitude = 0;
    for (I entry = begin; entry < end; ++entry) {
      const Wide term = Wide{matrix.values[entry]} * Wide{x_[matrix.columns[entry]]};
      sum += term;
      if (is_finite(matrix.values[entry])) magnitude += modulus(term);
    }
    rows_[row] = {sum, static_cast<Real>(magnitude), static_cast<Real>(end - begin)};
  }
}

template <Scalar T>
auto Reference<T>::Row::bound() const -> WideReal {
  using Limits = std::numeric_limits<Real>;
  // The second term allows for underflow: a GPU's atomic additions flush subnormal floats to zero.
  return (length + WideReal{4}) * Limits::epsilon() * std::min(magnitude, Limits::max()) +
         length * WideReal{2} * Limits::min();
}

template <Scalar T>
bool Reference<T>::Row::accepts(T value) const {
  if (is_finite(value)) return is_finite(sum) && modulus(Wide{value} - sum) <= bound();
  if (std::isinf(magnitude)) return true;  // Whether it overflows depends on the order of the sum.
  if constexpr (ComplexScalar<T>) {
    return !is_finite(sum);  // Which part is Inf and which NaN depends on how one multiplies.
  } else {
    return std::isnan(sum) ? std::isnan(value) : value == sum;
  }
}

template <Scalar T>
void Reference<T>::poison(std::span<T> y) const {
  const T nan = std::numeric_limits<Real>::quiet_NaN();
#pragma omp parallel for
  for (std::size_t i = 0; i < y.size(); ++i) {
    const Row& row = rows_[i];
    const bool may_be_nan = !is_finite(row.sum) || std::isinf(row.magnitude);
    y[i] = may_be_nan ? T{-std::copysign(std::numeric_limits<Real>::max(),
                                         static_cast<Real>(std::real(row.sum)))}
                      : nan;
  }
}

template <Scalar T>
Check Reference<T>::check(std::span<const T> y) const {
  double error = 0;
  std::size_t wrong = 0;
  std::size_t first = y.size();
#pragma omp parallel for reduction(max : error) reduction(+ : wrong) reduction(min : first)
  for (std::size_t i = 0; i < y.size(); ++i) {
    const Row& row = rows_[i];
    if (!row.accepts(y[i])) {
      ++wrong;
      first = std::min(first, i);
    } else if (is_finite(y[i]) && row.magnitude >= std::numeric_limits<Real>::min()) {
      error = std::max(error, static_cast<double>(modulus(Wide{y[i]} - row.sum) / row.magnitude));
    }
  }
  if (wrong == 0) return {.error = error};
  return {.fault = fmt::format("y[{}] is {}, but should be {} within {:.1e}; wrong rows: {} of {}",
                               first, to_text(y[first]), to_text(static_cast<T>(rows_[first].sum)),
                               static_cast<double>(rows_[first].bound()), wrong, y.size())};
}

#define TAMIS_INSTANTIATE(T)                                  \
  template class Reference<T>;                                \
  template Reference<T>::Reference(CsrView<T, std::int32_t>); \
  template Reference<T>::Reference(CsrView<T, std::int64_t>);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::bench
