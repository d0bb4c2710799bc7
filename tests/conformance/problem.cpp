#include "tests/conformance/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "tests/support/seeded.hpp"

namespace tamis::test {
namespace {

using Exact = std::complex<long double>;

constexpr std::size_t margin_bytes = 256;
constexpr std::byte margin_byte{0xff};

Value rounded(Value value, Types types) {
  if (!types.complex) value.imag(0);
  return types.single ? Value(std::complex<float>(value)) : value;
}

template <class Number>
void put(Number number, std::byte*& at) {
  std::memcpy(at, &number, sizeof number);
  at += sizeof number;
}

template <class Number>
double take(const std::byte*& at) {
  Number number{};
  std::memcpy(&number, at, sizeof number);
  at += sizeof number;
  return number;
}

Bytes encode(const Values& values, Types types) {
  Bytes bytes(values.size() * types.value_bytes());
  std::byte* at = bytes.data();
  const auto put_part = [&](double part) {
    types.single ? put(static_cast<float>(part), at) : put(part, at);
  };
  for (const Value value : values) {
    put_part(value.real());
    if (types.complex) put_part(value.imag());
  }
  return bytes;
}

Bytes encode(const std::vector<std::int64_t>& indices, Types types) {
  Bytes bytes(indices.size() * types.index_bytes());
  std::byte* at = bytes.data();
  for (const std::int64_t index : indices) {
    types.wide_indices ? put(index, at) : put(static_cast<std::int32_t>(index), at);
  }
  return bytes;
}

// These two avoid std::complex's care for overflow, which would take most of the suite's time.
[[gnu::always_inline]] inline Exact times(Exact a, Exact b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}
[[gnu::always_inline]] inline long double size_of(Exact a) {
  return a.imag() == 0 ? std::abs(a.real()) : std::sqrt(a.real() * a.real() + a.imag() * a.imag());
}

struct RowSum {
  Exact sum;
  long double size;  ///< the sum of the terms' sizes
};

RowSum row_sum(const Values& values, const std::vector<std::int64_t>& columns, const Values& x,
               std::int64_t begin, std::int64_t end) {
  long double re = 0;
  long double im = 0;
  long double size = 0;
  for (auto k = begin; k < end; ++k) {
    const Exact term = times(values[k], x[columns[k]]);
    re += term.real();
    im += term.imag();
    size += size_of(term);
  }
  return {{re, im}, size};
}

std::string text(Exact value, Types types) {
  const auto narrow = static_cast<Value>(value);
  return types.complex ? fmt::format("{}{:+}i", narrow.real(), narrow.imag())
                       : fmt::format("{}", narrow.real());
}

}  // namespace

Values decode(const Bytes& bytes, Types types) {
  Values values(bytes.size() / types.value_bytes());
  const std::byte* at = bytes.data();
  const auto take_part = [&] { return types.single ? take<float>(at) : take<double>(at); };
  for (Value& value : values) {
    value.real(take_part());
    if (types.complex) value.imag(take_part());
  }
  return values;
}

Values random_values(std::int64_t count, int seed) {
  Seeded random(seed);
  Values values(count);
  for (Value& value : values) value = Value{random.real(), random.real()};
  return values;
}

Array::Array(const Bytes& content, std::size_t element_bytes, const Place& place, std::size_t shift)
    : place_(place),
      begin_(margin_bytes + shift),
      size_(content.size()),
      host_(begin_ + size_ + margin_bytes, margin_byte) {
  std::copy(content.begin(), content.end(), host_.data() + begin_);
  if (place.gpu) device_ = to_device(host_, *place.gpu);
  if (size_ > 0)
    span_ = {(place.gpu ? device_.data() : host_.data()) + begin_, size_ / element_bytes};
}

Bytes Array::read() const {
  const Bytes all = place_.gpu ? to_host(device_, place_.gpu->stream) : host_;
  const std::byte* begin = all.data() + begin_;
  const auto intact = [](std::byte byte) { return byte == margin_byte; };
  if (!std::all_of(all.data(), begin, intact)) throw Breach("wrote before an array's start");
  if (!std::all_of(begin + size_, all.data() + all.size(), intact)) {
    throw Breach("wrote past an array's end");
  }
  return {begin, begin + size_};
}

void Array::zero() {
  if (place_.gpu) {
    fill_zero(DeviceSpan(span_.data, size_), place_.gpu->stream);
  } else {
    std::fill_n(span_.data, size_, std::byte{});
  }
}

CsrArrays::CsrArrays(const Matrix& matrix, Types types, const Place& place, bool misaligned)
    : row_offsets_(encode(matrix.row_offsets, types), types.index_bytes(), place,
                   misaligned ? types.index_bytes() : 0),
      columns_(encode(matrix.columns, types), types.index_bytes(), place,
               misaligned ? 3 * types.index_bytes() : 0),
      values_(encode(matrix.values, types), types.value_bytes(), place,
              misaligned ? types.real_bytes() : 0),
      raw_{matrix.rows, matrix.cols, row_offsets_.span(), columns_.span(), values_.span()} {}

void CsrArrays::zero() {
  row_offsets_.zero();
  columns_.zero();
  values_.zero();
}

void Product::check(const Bytes& result) const {
  const Values got = decode(result, types);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto& [exact, tolerance] = rows[row];
    const bool right = std::isfinite(tolerance) ? size_of(Exact(got[row]) - exact) <= tolerance
                                                : !std::isfinite(size_of(got[row]));
    if (!right) {
      throw Breach(fmt::format("row {} is {}, not {} +- {:.2g} (alpha {}, beta {})", row,
                               text(got[row], types), text(exact, types),
                               static_cast<double>(tolerance), text(alpha, types),
                               text(beta, types)));
    }
  }
}

Problem::Problem(const Shape& source, Types value_and_index)
    : shape(source),
      types(value_and_index),
      host(source.matrix, types, {}),
      values(source.matrix.values) {
  for (Value& value : values) value = rounded(value, types);
}

Product Problem::product(Value alpha, const Values& x, Value beta, const Values& y) const {
  Product product{
      types, rounded(alpha, types), rounded(beta, types), encode(x, types), encode(y, types), {}};
  const long double epsilon =
      types.single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const Matrix& a = shape.matrix;
  const Values rounded_x = decode(product.x, types);
  product.rows.reserve(a.rows);
  for (std::int64_t row = 0; row < a.rows; ++row) {
    const auto begin = a.nnz() == 0 ? 0 : a.row_offsets[row];
    const auto end = a.nnz() == 0 || alpha == 0.0 ? begin : a.row_offsets[row + 1];
    auto [sum, size] = row_sum(values, a.columns, rounded_x, begin, end);
    const Exact kept = beta == 0.0 ? 0 : times(product.beta, rounded(y[row], types));
    size = size_of(product.alpha) * size + size_of(kept);
    product.rows.push_back({times(product.alpha, sum) + kept,
                            static_cast<long double>(end - begin + 4) * epsilon * size});
  }
  return product;
}

Product Problem::product(Value alpha, Value beta, int seed) const {
  return product(alpha, random_values(shape.matrix.cols, 2 * seed), beta,
                 random_values(shape.matrix.rows, 2 * seed + 1));
}

}  // namespace tamis::test
