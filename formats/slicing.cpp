#include "formats/slicing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/index_range.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/host_device.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/text.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace detail {
namespace {

/// Padding below this is harmless, whatever its share.
constexpr std::int64_t harmless_bytes = std::int64_t{64} << 20;

// Counts are not negative, and stop at their maximum instead of wrapping.
constexpr std::int64_t max_count = max_index<std::int64_t>;

std::int64_t saturating_add(std::int64_t a, std::int64_t b) {
  return std::min(a, max_count - b) + b;
}

std::int64_t saturating_multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? max_count : product;
}

void require_positive(const char* name, std::int64_t value) {
  if (value < 1) throw ArgumentError(fmt::format("{} is {}, but must be at least 1", name, value));
}

template <Scalar T, Index I>
std::vector<std::int64_t> checked_lengths(CsrView<T, I> matrix) {
  validate(matrix);
  auto lengths = host_array<std::int64_t>(matrix.rows);
  for (std::size_t row = 0; row + 1 < matrix.row_offsets.size(); ++row) {
    lengths[row] = matrix.row_offsets[row + 1] - matrix.row_offsets[row];
  }
  return lengths;
}

std::vector<std::int64_t> order_by_length(std::span<const std::int64_t> lengths,
                                          std::int64_t window) {
  const std::int64_t rows = std::ssize(lengths);
  auto order = host_array<std::int64_t>(rows);
  const std::int64_t rows_per_task = window * ceil_div(cheap_items_per_task, window);
  parallel_for(rows, rows_per_task, [&](std::int64_t begin, std::int64_t end) {
    std::iota(order.begin() + begin, order.begin() + end, begin);
    for (auto first = begin; first < end; first += window) {
      std::sort(order.begin() + first, order.begin() + first + std::min(window, end - first),
                [&](std::int64_t a, std::int64_t b) {
                  return lengths[a] != lengths[b] ? lengths[a] > lengths[b] : a < b;
                });
    }
  });
  return order;
}

Slicing slice(std::span<const std::int64_t> lengths, const PaddedFormat& format) {
  const SliceOptions options = format.slices;
  require_positive("the padded width", format.width_multiple);
  require_positive("the slice height", options.height);
  require_positive("the sort window", options.sort_window);
  const std::int64_t rows = std::ssize(lengths);
  const std::int64_t height = options.height;
  const std::int64_t slices = ceil_div(rows, height);
  Slicing slicing{rows, height, host_array<std::int64_t>(slices + 1)};
  if (options.sort_window > 1) slicing.order = order_by_length(lengths, options.sort_window);

  const std::int64_t slices_per_task = ceil_div(cheap_items_per_task, height);
  parallel_for(slices, slices_per_task, [&](std::int64_t begin, std::int64_t end) {
    for (auto index = begin; index < end; ++index) {
      const std::int64_t first = index * height;
      std::int64_t longest = 0;
      for (std::int64_t k = 0; k < std::min(height, rows - first); ++k) {
        longest = std::max(longest, lengths[slicing.row_at(first + k)]);
      }
      const std::int64_t width = ceil_div(longest, format.width_multiple) * format.width_multiple;
      slicing.offsets[index + 1] = saturating_multiply(width, height);
    }
  });
  std::partial_sum(slicing.offsets.begin(), slicing.offsets.end(), slicing.offsets.begin(),
                   [](std::int64_t a, std::int64_t b) { return saturating_add(a, b); });
  return slicing;
}

/// Of `slots` columns and values, and `indices` more indices.
template <Scalar T, Index I>
std::int64_t bytes_of(std::int64_t slots, std::int64_t indices) {
  return saturating_add(saturating_multiply(slots, sizeof(I) + sizeof(T)),
                        saturating_multiply(indices, sizeof(I)));
}

template <Scalar T, Index I>
Footprint footprint_of(CsrView<T, I> matrix, const PaddedFormat& format, const Slicing& slicing) {
  const std::int64_t slots = slicing.slots();
  const std::int64_t indices =
      format.stores_offsets ? std::ssize(slicing.offsets) + std::ssize(slicing.order) : 0;
  return {bytes_of<T, I>(slots, indices), slots == max_count ? max_count : slots - matrix.nnz()};
}

template <Scalar T, Index I>
Footprint footprint_of(CsrView<T, I> matrix, const PaddedFormat& format) {
  return footprint_of(matrix, format, slice(checked_lengths(matrix), format));
}

}  // namespace

template <Scalar T, Index I>
Slicing suitable_slicing(CsrView<T, I> matrix, const PaddedFormat& format, double max_growth) {
  Slicing slicing = slice(checked_lengths(matrix), format);
  const double bytes = footprint_of(matrix, format, slicing).bytes;
  const double csr_bytes = bytes_of<T, I>(matrix.nnz(), matrix.rows + 1);
  if (const double limit = std::max<double>(harmless_bytes, max_growth * csr_bytes);
      bytes > limit) {
    const double sliced_bytes = sliced_ell_footprint(matrix).bytes;
    throw UnsuitableFormatError(fmt::format(
        "{} would take {}, {:.1f} times CSR's {}; use {}", format.name, text::data_size(bytes),
        bytes / csr_bytes, text::data_size(csr_bytes),
        sliced_bytes < 1.5 * csr_bytes && sliced_bytes <= limit ? "sliced ELL or CSR" : "CSR"));
  }
  const std::int64_t largest_index = std::max(slicing.slots(), std::ssize(slicing.order));
  if (largest_index > max_index<I>) {
    throw UnsuitableFormatError(
        fmt::format("{} would count to {}, too far for 32-bit indices; use CSR or 64-bit indices",
                    format.name, largest_index));
  }
  return slicing;
}

void validate(const Slicing& slicing, std::int64_t slots) {
  const auto& [rows, height, offsets, order] = slicing;
  require_positive("the slice height", height);
  require_length("the array of offsets", offsets.size(), saturating_add(ceil_div(rows, height), 1));
  if (offsets.front() != 0 || offsets.back() != slots) {
    throw ArgumentError(fmt::format("the offsets run from {} to {}, but must run from 0 to {}",
                                    offsets.front(), offsets.back(), slots));
  }
  for (std::size_t k = 1; k < offsets.size(); ++k) {
    if (offsets[k] < offsets[k - 1] || offsets[k] % height != 0) {
      throw ArgumentError(fmt::format("offset {} falls, or is not a multiple of {}", k, height));
    }
  }
  if (order.empty()) return;
  require_length("row_order", order.size(), rows);
  std::vector<bool> seen(order.size());
  for (const std::int64_t row : order) {
    if (row < 0 || row >= rows || seen[row]) {
      throw ArgumentError(fmt::format("row_order has {}, which is repeated or not a row", row));
    }
    seen[row] = true;
  }
}

}  // namespace detail

template <Scalar T, Index I>
Footprint csr_footprint(CsrView<T, I> matrix) {
  validate(matrix);
  return {detail::bytes_of<T, I>(matrix.nnz(), detail::saturating_add(matrix.rows, 1))};
}

template <Scalar T, Index I>
Footprint coo_footprint(CsrView<T, I> matrix) {
  validate(matrix);
  return {detail::bytes_of<T, I>(matrix.nnz(), matrix.nnz())};
}

template <Scalar T, Index I>
Footprint ell_footprint(CsrView<T, I> matrix) {
  return detail::footprint_of(matrix, detail::PaddedFormat::ell(matrix.rows));
}

template <Scalar T, Index I>
Footprint padded_csr_footprint(CsrView<T, I> matrix, std::int64_t width) {
  return detail::footprint_of(matrix, detail::PaddedFormat::padded_csr(width));
}

template <Scalar T, Index I>
Footprint sliced_ell_footprint(CsrView<T, I> matrix, SliceOptions options) {
  return detail::footprint_of(matrix, detail::PaddedFormat::sliced_ell(options));
}

#define TAMIS_INSTANTIATE(T, I)                                                                  \
  template detail::Slicing detail::suitable_slicing(CsrView<T, I>, const PaddedFormat&, double); \
  template Footprint csr_footprint(CsrView<T, I>);                                               \
  template Footprint coo_footprint(CsrView<T, I>);                                               \
  template Footprint ell_footprint(CsrView<T, I>);                                               \
  template Footprint padded_csr_footprint(CsrView<T, I>, std::int64_t);                          \
  template Footprint sliced_ell_footprint(CsrView<T, I>, SliceOptions);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
