#include "src/runtime/arguments.hpp"

#include <fmt/format.h>

#include <utility>

#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

/// Where a view's elements lie, in bytes.
struct Extent {
  std::size_t run = 0;
  std::size_t stride = 0;
  std::size_t first_to_last = 0;
};

Extent checked_extent(const char* name, MultiVectorShape shape, std::int64_t length) {
  const auto& view = shape.view;
  if (view.length != length) {
    throw ArgumentError(fmt::format("{} has length {}, but needs {}", name, view.length, length));
  }
  if (view.vectors < 0) throw ArgumentError(fmt::format("{} has {} vectors", name, view.vectors));
  const bool row_major = view.order == Order::row_major;
  const std::int64_t run = row_major ? view.vectors : view.length;
  const std::int64_t runs = row_major ? view.length : view.vectors;
  const std::int64_t stride = row_major ? view.element_stride() : view.vector_stride();
  if (stride < run) {
    throw ArgumentError(
        fmt::format("{} has a leading dimension of {}, but needs at least {}", name, stride, run));
  }
  if (run == 0 || runs == 0) return {};
  const auto elements = static_cast<std::int64_t>(shape.elements);
  if (run > elements || runs - 1 > (elements - run) / stride) {
    throw ArgumentError(fmt::format("{} reaches past its {} elements", name, elements));
  }
  const std::size_t bytes = shape.element_bytes;
  return {run * bytes, stride * bytes, ((runs - 1) * stride + run) * bytes};
}

/// Whether each run of the later view falls in a gap of the earlier, as with blocks of one array.
bool interleave(const void* earlier, Extent of_earlier, const void* later, Extent of_later) {
  const auto from = reinterpret_cast<std::uintptr_t>(earlier);
  const auto to = reinterpret_cast<std::uintptr_t>(later);
  if (to < from || of_earlier.stride != of_later.stride || of_earlier.stride == 0) return false;
  const std::size_t offset = (to - from) % of_earlier.stride;
  return offset >= of_earlier.run && offset + of_later.run <= of_earlier.stride;
}

}  // namespace

void require_length(const char* name, std::size_t length, std::int64_t expected) {
  if (std::cmp_not_equal(length, expected)) {
    throw ArgumentError(fmt::format("{} has {} elements, but needs {}", name, length, expected));
  }
}

void require_disjoint(const char* first_name, const void* first, std::size_t first_bytes,
                      const char* second_name, const void* second, std::size_t second_bytes) {
  const auto a = reinterpret_cast<std::uintptr_t>(first);
  const auto b = reinterpret_cast<std::uintptr_t>(second);
  if (first_bytes > 0 && second_bytes > 0 && a < b + second_bytes && b < a + first_bytes) {
    throw ArgumentError(fmt::format("{} overlaps {}", first_name, second_name));
  }
}

void require_square(std::int64_t rows, std::int64_t cols) {
  if (rows != cols) {
    throw ArgumentError(fmt::format("the matrix is {} x {}, but must be square", rows, cols));
  }
}

void require_csr_lengths(std::int64_t rows, std::int64_t cols, std::size_t offsets,
                         std::size_t columns, std::size_t values) {
  if (rows < 0 || cols < 0) {
    throw ArgumentError(fmt::format("a matrix can't be {} x {}", rows, cols));
  }
  require_length("columns", columns, static_cast<std::int64_t>(values));
  const bool all_empty = offsets == 0 && values == 0;
  if (!all_empty && offsets != static_cast<std::size_t>(rows) + 1) {
    throw ArgumentError(
        fmt::format("row_offsets has {} elements, but needs {} + 1", offsets, rows));
  }
}

void require_offset_ends(std::int64_t first, std::int64_t last, std::int64_t entries) {
  if (first != 0 || last != entries) {
    throw ArgumentError(fmt::format("row_offsets runs from {} to {}, but must run from 0 to {}",
                                    first, last, entries));
  }
}

void refuse_falling_offsets(std::int64_t row) {
  throw ArgumentError(fmt::format("row_offsets falls at row {}", row));
}

void refuse_index(const char* name, std::int64_t entry, std::int64_t index, std::int64_t count,
                  std::int64_t base) {
  throw ArgumentError(fmt::format("entry {0} has {1} {2}, but the matrix has {3} {1}s{4}", entry,
                                  name, index, count, base == 0 ? "" : ", counted from 1"));
}

void require_plan_options(const PlanOptions& options) {
  constexpr std::size_t least_shared_bytes = 1024;
  if (options.vectors < 1)
    throw ArgumentError(fmt::format("a plan can't be made for {} vectors", options.vectors));
  if (options.expected_products.value_or(0) < 0)
    throw ArgumentError("expected_products can't be negative");
  if (options.shared_bytes_limit != 0 && options.shared_bytes_limit < least_shared_bytes) {
    throw ArgumentError(
        fmt::format("shared_bytes_limit must be 0, or at least {}", least_shared_bytes));
  }
}

void require_new_values(const PlanOptions& options, std::int64_t entries, std::size_t values) {
  if (!options.changing_values) {
    throw ArgumentError("only a plan made with the option changing_values can take new values");
  }
  require_length("values", values, entries);
}

void require_vectors(const char* name, MultiVectorShape vectors, std::int64_t length) {
  checked_extent(name, vectors, length);
}

void require_product_operands(std::int64_t rows, std::int64_t cols, MultiVectorShape x,
                              MultiVectorShape y) {
  if (x.view.vectors != y.view.vectors) {
    throw ArgumentError(
        fmt::format("x has {} vectors, but y has {}", x.view.vectors, y.view.vectors));
  }
  const Extent of_x = checked_extent("x", x, cols);
  const Extent of_y = checked_extent("y", y, rows);
  if (interleave(x.data, of_x, y.data, of_y) || interleave(y.data, of_y, x.data, of_x)) return;
  require_disjoint("x", x.data, of_x.first_to_last, "y", y.data, of_y.first_to_last);
}

}  // namespace tamis::detail
