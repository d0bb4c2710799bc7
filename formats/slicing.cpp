#include "formats/slicing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "formats/index_range.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/host_device.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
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

template <Index I>
std::vector<std::int64_t> lengths_of(std::int64_t rows, std::span<const I> offsets) {
  auto lengths = host_array<std::int64_t>(rows);
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    lengths[row] = offsets[row + 1] - offsets[row];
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

Slicing slice(std::span<const std::int64_t> lengths, SliceOptions options,
              std::int64_t width_multiple) {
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
      const std::int64_t width = ceil_div(longest, width_multiple) * width_multiple;
      slicing.offsets[index + 1] = saturating_multiply(width, height);
    }
  });
  std::partial_sum(slicing.offsets.begin(), slicing.offsets.end(), slicing.offsets.begin(),
                   [](std::int64_t a, std::int64_t b) { return saturating_add(a, b); });
  return slicing;
}

/// Of `slots` columns and values, and `indices` more indices.
std::int64_t bytes_of(std::int64_t slots, std::int64_t indices, std::int64_t index_bytes,
                      std::int64_t value_bytes) {
  return saturating_add(saturating_multiply(slots, index_bytes + value_bytes),
                        saturating_multiply(indices, index_bytes));
}

Layout layout_of(const char* name, const RowProfile& profile, Slicing slicing,
                 bool stores_offsets) {
  const std::int64_t slots = slicing.slots();
  const std::int64_t indices =
      stores_offsets ? std::ssize(slicing.offsets) + std::ssize(slicing.order) : 0;
  const Footprint footprint{
      .bytes = bytes_of(slots, indices, profile.index_bytes, profile.value_bytes),
      .padding = slots == max_count ? max_count : slots - profile.entries};
  return {name, std::move(slicing), footprint};
}

}  // namespace

template <Scalar T, Index I>
RowProfile profile_of(CsrView<T, I> matrix) {
  validate(matrix);
  return {lengths_of(matrix.rows, matrix.row_offsets), matrix.nnz(), sizeof(I), sizeof(T)};
}

Layout ell_layout(const RowProfile& profile) {
  const std::int64_t height = std::max<std::int64_t>(std::ssize(profile.lengths), 1);
  return layout_of("ELL", profile, slice(profile.lengths, {.height = height}, 1), false);
}

Layout padded_csr_layout(const RowProfile& profile, std::int64_t width) {
  require_positive("the padded width", width);
  return layout_of("padded CSR", profile, slice(profile.lengths, {.height = 1}, width), true);
}

Layout sliced_ell_layout(const RowProfile& profile, SliceOptions options) {
  require_positive("the slice height", options.height);
  require_positive("the sort window", options.sort_window);
  return layout_of("sliced ELL", profile, slice(profile.lengths, options, 1), true);
}

void require_suitable(const Layout& layout, const RowProfile& profile, double max_growth) {
  const auto csr_bytes = static_cast<double>(
      bytes_of(profile.entries, layout.slicing.rows + 1, profile.index_bytes, profile.value_bytes));
  const double limit = std::max<double>(harmless_bytes, max_growth * csr_bytes);
  if (const auto bytes = static_cast<double>(layout.footprint.bytes); bytes > limit) {
    const auto sliced_bytes = static_cast<double>(sliced_ell_layout(profile, {}).footprint.bytes);
    throw UnsuitableFormatError(fmt::format(
        "{} would take {}, {:.1f} times CSR's {}; use {}", layout.name, format_bytes(bytes),
        bytes / csr_bytes, format_bytes(csr_bytes),
        sliced_bytes < 1.5 * csr_bytes && sliced_bytes <= limit ? "sliced ELL or CSR" : "CSR"));
  }
  const std::int64_t largest_index =
      std::max(layout.slicing.slots(), std::ssize(layout.slicing.order));
  if (profile.index_bytes == sizeof(std::int32_t) && largest_index > max_index<std::int32_t>) {
    throw UnsuitableFormatError(
        fmt::format("{} would count to {}, too far for 32-bit indices; use CSR or 64-bit indices",
                    layout.name, largest_index));
  }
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
  return {
      detail::bytes_of(matrix.nnz(), detail::saturating_add(matrix.rows, 1), sizeof(I), sizeof(T))};
}

template <Scalar T, Index I>
Footprint coo_footprint(CsrView<T, I> matrix) {
  validate(matrix);
  return {detail::bytes_of(matrix.nnz(), matrix.nnz(), sizeof(I), sizeof(T))};
}

template <Scalar T, Index I>
Footprint ell_footprint(CsrView<T, I> matrix) {
  return detail::ell_layout(detail::profile_of(matrix)).footprint;
}

template <Scalar T, Index I>
Footprint padded_csr_footprint(CsrView<T, I> matrix, std::int64_t width) {
  return detail::padded_csr_layout(detail::profile_of(matrix), width).footprint;
}

template <Scalar T, Index I>
Footprint sliced_ell_footprint(CsrView<T, I> matrix, SliceOptions options) {
  return detail::sliced_ell_layout(detail::profile_of(matrix), options).footprint;
}

#define TAMIS_INSTANTIATE(T, I)                                         \
  template detail::RowProfile detail::profile_of(CsrView<T, I>);        \
  template Footprint csr_footprint(CsrView<T, I>);                      \
  template Footprint coo_footprint(CsrView<T, I>);                      \
  template Footprint ell_footprint(CsrView<T, I>);                      \
  template Footprint padded_csr_footprint(CsrView<T, I>, std::int64_t); \
  template Footprint sliced_ell_footprint(CsrView<T, I>, SliceOptions);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
