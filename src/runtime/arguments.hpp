// Checks of callers' arguments that several modules share. Each throws ArgumentError.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tamis/multi_vector.hpp"
#include "tamis/plan_options.hpp"

namespace tamis::detail {

void require_length(const char* name, std::size_t length, std::int64_t expected);

void require_disjoint(const char* first_name, const void* first, std::size_t first_bytes,
                      const char* second_name, const void* second, std::size_t second_bytes);

template <class First, class Second>
void require_disjoint(const char* first_name, First first, const char* second_name, Second second) {
  require_disjoint(first_name, first.data(), first.size_bytes(), second_name, second.data(),
                   second.size_bytes());
}

template <class In, class Out>
void require_apart(const char* name, In input, Out output) {
  require_disjoint("the output", output, name, input);
}

/// As long as the output, and either the very same array or apart from it.
template <class In, class Out>
void require_elementwise(const char* name, In input, Out output) {
  require_length(name, input.size(), static_cast<std::int64_t>(output.size()));
  if (input.data() != output.data()) require_apart(name, input, output);
}

void require_square(std::int64_t rows, std::int64_t cols);

/// What can be said of CSR arrays without reading them.
void require_csr_lengths(std::int64_t rows, std::int64_t cols, std::size_t offsets,
                         std::size_t columns, std::size_t values);

/// The faults that reading CSR arrays can find, in the same words on the host and the device.
void require_offset_ends(std::int64_t first, std::int64_t last, std::int64_t entries);
[[noreturn]] void refuse_falling_offsets(std::int64_t row);
/// `name` is "row" or "column", of which there are `count`, counted from `base`.
[[noreturn]] void refuse_index(const char* name, std::int64_t entry, std::int64_t index,
                               std::int64_t count, std::int64_t base = 0);

template <class X, class Y>
void require_product_operands(std::int64_t rows, std::int64_t cols, X x, Y y) {
  require_length("x", x.size(), cols);
  require_length("y", y.size(), rows);
  require_disjoint("x", x, "y", y);
}

template <class X, class Y, class W, class Dot>
void require_dot_operands(std::int64_t rows, std::int64_t cols, X x, Y y, W w, Dot dot) {
  require_product_operands(rows, cols, x, y);
  require_length("w", w.size(), rows);
  require_length("dot", dot.size(), 1);
  require_disjoint("w", w, "y", y);
  require_apart("x", x, dot);
  require_apart("y", y, dot);
  require_apart("w", w, dot);
}

void require_plan_options(const PlanOptions& options);

/// What `update_values` asks of a plan that has `entries`, and of its argument.
void require_new_values(const PlanOptions& options, std::int64_t entries, std::size_t values);

/// A MultiVectorView without its types.
struct MultiVectorShape {
  template <class T, class Where>
  explicit MultiVectorShape(MultiVectorView<T, Where> typed)
      : data(typed.elements.data()),
        elements(typed.elements.size()),
        element_bytes(sizeof(T)),
        view{{}, typed.length, typed.vectors, typed.order, typed.leading_dimension} {}

  const void* data;
  std::size_t elements;
  std::size_t element_bytes;
  MultiVectorView<std::byte, Cpu> view;
};

/// That the vectors have that length, and fit their span.
void require_vectors(const char* name, MultiVectorShape vectors, std::int64_t length);

void require_product_operands(std::int64_t rows, std::int64_t cols, MultiVectorShape x,
                              MultiVectorShape y);

template <class T, class Where>
void require_product_operands(std::int64_t rows, std::int64_t cols,
                              MultiVectorView<const T, Where> x, MultiVectorView<T, Where> y) {
  require_product_operands(rows, cols, MultiVectorShape(x), MultiVectorShape(y));
}

}  // namespace tamis::detail
