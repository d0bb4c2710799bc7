// Several vectors of one length, as the columns of a dense matrix.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tamis/where.hpp"

namespace tamis {

enum class Order { row_major, column_major };

/// Element i of vector v is at `i * leading_dimension + v` if row-major, and at
/// `v * leading_dimension + i` if column-major. What lies between is never read or written.
template <class T, class Where>
struct MultiVectorView {
  SpanOn<T, Where> elements{};
  std::int64_t length = 0;
  std::int64_t vectors = 0;
  Order order = Order::column_major;
  std::int64_t leading_dimension = 0;  ///< 0 means that nothing lies between

  std::int64_t element_stride() const {
    if (order == Order::column_major) return 1;
    return leading_dimension != 0 ? leading_dimension : vectors;
  }
  std::int64_t vector_stride() const {
    if (order == Order::row_major) return 1;
    return leading_dimension != 0 ? leading_dimension : length;
  }
};

/// Vectors on the host, one after another.
template <class T>
struct MultiVector {
  std::int64_t length = 0;
  std::int64_t vectors = 0;
  std::vector<T> elements{};

  std::span<T> column(std::int64_t v) { return std::span(elements).subspan(v * length, length); }
  std::span<const T> column(std::int64_t v) const {
    return std::span(elements).subspan(v * length, length);
  }
  MultiVectorView<T, Cpu> view() { return {elements, length, vectors}; }
  MultiVectorView<const T, Cpu> view() const { return {elements, length, vectors}; }
  bool operator==(const MultiVector&) const = default;
};

}  // namespace tamis
