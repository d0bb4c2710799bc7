// Reads a part back entry by entry, for work that has no kernel for each layout and coding.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "kernels/backend/cpu/prefetch.hpp"
#include "src/spmv/cpu/layout.hpp"

namespace tamis::detail::cpu {

/// Reads an array that is being swept.
template <class Element>
Element streamed(const Element* elements, std::size_t index) {
  prefetch_ahead(elements + index);
  return elements[index];
}

/// Calls `use(value_in)`, where `value_in(slot)` decodes a value of the part.
template <class V>
void with_values(const Part& part, auto use) {
  const auto* values = static_cast<const V*>(part.values);
  const auto* dictionary = static_cast<const V*>(part.dictionary);
  if constexpr (std::is_floating_point_v<V>) {
    if (part.coding == Coding::constant) {
      return use([value = *dictionary](std::size_t) { return value; });
    }
    if (part.coding == Coding::per_diagonal) {
      return use([=](std::size_t slot) { return values[slot / band_rows]; });
    }
    if (part.coding == Coding::dictionary) {
      const auto* codes = static_cast<const std::uint8_t*>(part.values);
      return use([=](std::size_t slot) { return dictionary[streamed(codes, slot)]; });
    }
  }
  if constexpr (std::is_same_v<V, double>) {
    if (part.coding == Coding::wide_dictionary) {
      const auto* codes = static_cast<const std::uint16_t*>(part.values);
      return use([=](std::size_t slot) { return dictionary[streamed(codes, slot)]; });
    }
    if (part.coding == Coding::exact_floats) {
      const auto* floats = static_cast<const float*>(part.values);
      return use([=](std::size_t slot) -> V { return streamed(floats, slot); });
    }
  }
  use([=](std::size_t slot) { return streamed(values, slot); });
}

/// A walk cuts longer lists.
inline constexpr std::size_t max_list_length = max_lane_length + 1;

template <int Rows>
using Height = std::integral_constant<int, Rows>;

void walk_bands(const Part& part, auto visit_list) {
  const auto* counts = static_cast<const std::uint32_t*>(part.headers);
  const auto* diagonals = static_cast<const Diagonal*>(part.indices);
  std::size_t first = 0;
  for (std::uint32_t band = 0; band < part.header_count; ++band) {
    for (const std::size_t band_end = first + counts[band]; first < band_end;) {
      const std::size_t end = std::min(band_end, first + max_list_length);
      for (std::uint32_t lane = 0; lane < band_rows; ++lane) {
        visit_list(band * band_rows + lane, Height<1>{}, [&](auto visit_column) {
          for (std::size_t d = first; d < end; ++d) {
            if ((diagonals[d].present >> lane & 1) == 0) continue;
            visit_column(diagonals[d].first_column + lane, d * band_rows + lane);
          }
        });
      }
      first = end;
    }
  }
}

template <int Rows>
void walk_slice(const Slice& slice, std::uint32_t first_column, const std::uint16_t* columns,
                std::size_t first_slot, auto visit_list) {
  const std::size_t lists = slice.lists;
  for (std::size_t lane = 0; lane < lists; ++lane) {
    visit_list(slice.rows[lane], Height<Rows>{}, [&](auto visit_column) {
      const std::size_t length = slice.lengths[lane];
      for (std::size_t step = 0; step < length; ++step) {
        visit_column(first_column + columns[step * slice_lanes + lane],
                     first_slot + step * Rows * slice_lanes + lane);
      }
    });
  }
  if (lists != 0) return;

  const std::size_t length = std::accumulate(slice.lengths, slice.lengths + slice_lanes, 0U);
  for (std::size_t first = 0; first < length; first += max_list_length) {
    visit_list(slice.rows[0], Height<Rows>{}, [&](auto visit_column) {
      const std::size_t end = std::min(length, first + max_list_length);
      for (std::size_t i = first; i < end; ++i) {
        const std::size_t step = i / slice_lanes;
        visit_column(first_column + columns[i], first_slot + step * (Rows - 1) * slice_lanes + i);
      }
    });
  }
}

void walk_slices(const Part& part, auto visit_list) {
  const auto* slice = static_cast<const Slice*>(part.headers);
  const auto* columns = static_cast<const std::uint16_t*>(part.indices);
  std::size_t slot = 0;
  for (const Slice* end = slice + part.header_count; slice != end; ++slice) {
    prefetch_ahead(slice);
    for (std::size_t i = 0; i < std::size_t{slice->lengths[0]} * slice_lanes; i += cache_line / 2) {
      prefetch_ahead(columns + i);
    }
    static_assert(max_slice_height == 3);
    if (slice->height == 1) {
      walk_slice<1>(*slice, part.first_column, columns, slot, visit_list);
    } else if (slice->height == 2) {
      walk_slice<2>(*slice, part.first_column, columns, slot, visit_list);
    } else {
      walk_slice<3>(*slice, part.first_column, columns, slot, visit_list);
    }
    columns += std::size_t{slice->lengths[0]} * slice_lanes;
    slot += std::size_t{slice->lengths[0]} * slice_lanes * slice->height;
  }
}

/// For bands and slices. Calls `visit_list(row, height, columns)` for each list of columns, which
/// `height` rows of the block share; a row may have several. `columns(visit_column)` calls
/// `visit_column(column, slot)` for each, and leaves out padding. That slot is the first row's, and
/// each further row's lies `slice_lanes` on.
void walk_lists(const Part& part, auto visit_list) {
  part.layout == Layout::bands ? walk_bands(part, visit_list) : walk_slices(part, visit_list);
}

/// Calls `visit_entry(row, column, slot)`.
void walk_scattered(const Part& part, auto visit_entry) {
  const auto* run = static_cast<const Run*>(part.headers);
  const void* words = part.indices;
  const bool short_words = part.short_words;
  const int row_bits = part.row_bits;
  std::size_t slot = 0;
  for (const Run* last = run + part.header_count; run != last; ++run) {
    std::uint32_t column = run->first_column;
    for (const std::size_t end = slot + run->entries; slot < end; ++slot) {
      const std::uint32_t word = short_words ? static_cast<const std::uint16_t*>(words)[slot]
                                             : static_cast<const std::uint32_t*>(words)[slot];
      column += word >> row_bits;
      visit_entry(word & ((1U << row_bits) - 1), column, slot);
    }
  }
}

/// The same for any layout.
void walk_entries(const Part& part, auto visit_entry) {
  if (part.layout == Layout::scattered) return walk_scattered(part, visit_entry);
  walk_lists(part, [&](std::uint32_t row, int height, auto columns) {
    columns([&](std::uint32_t column, std::size_t slot) {
      for (int level = 0; level < height; ++level, slot += slice_lanes) {
        visit_entry(row + level, column, slot);
      }
    });
  });
}

}  // namespace tamis::detail::cpu
