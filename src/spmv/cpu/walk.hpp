// Reads a part back entry by entry, for work that has no kernel for each layout and coding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/backend/cpu/prefetch.hpp"
#include "src/spmv/cpu/layout.hpp"

namespace tamis::detail::cpu {

template <class V>
[[gnu::always_inline]] inline V value_in_slot(const Part& part, std::size_t slot) {
  const auto* values = static_cast<const V*>(part.values);
  if constexpr (std::is_floating_point_v<V>) {
    const auto* dictionary = static_cast<const V*>(part.dictionary);
    switch (part.coding) {
      case Coding::plain:
        break;
      case Coding::exact_floats:
        return static_cast<const float*>(part.values)[slot];
      case Coding::dictionary:
        return dictionary[static_cast<const std::uint8_t*>(part.values)[slot]];
      case Coding::per_diagonal:
        return values[slot / band_rows];
      case Coding::constant:
        return *dictionary;
    }
  }
  prefetch_ahead(values + slot);
  return values[slot];
}

void walk_bands(const Part& part, auto visit_row) {
  const auto* counts = static_cast<const std::uint32_t*>(part.headers);
  const auto* diagonals = static_cast<const Diagonal*>(part.indices);
  std::size_t first = 0;
  for (std::uint32_t band = 0; band < part.header_count; first += counts[band++]) {
    for (std::uint32_t lane = 0; lane < band_rows; ++lane) {
      visit_row(band * band_rows + lane, [&](auto visit_entry) {
        for (std::size_t d = first; d < first + counts[band]; ++d) {
          if ((diagonals[d].present >> lane & 1) == 0) continue;
          visit_entry(diagonals[d].first_column + lane, d * band_rows + lane);
        }
      });
    }
  }
}

void walk_slices(const Part& part, auto visit_row) {
  const auto* slice = static_cast<const Slice*>(part.headers);
  const auto* columns = static_cast<const std::uint16_t*>(part.indices);
  std::size_t first_slot = 0;
  for (const Slice* end = slice + part.header_count; slice != end; ++slice) {
    const std::size_t height = slice->height;
    const bool dealt_out = slice->lists == 0;
    for (std::size_t lane = 0; lane < (dealt_out ? slice_lanes : slice->lists); ++lane) {
      for (std::uint32_t level = 0; level < height; ++level) {
        visit_row(slice->rows[dealt_out ? 0 : lane] + level, [&](auto visit_entry) {
          for (std::size_t step = 0; step < slice->lengths[lane]; ++step) {
            visit_entry(part.first_column + columns[step * slice_lanes + lane],
                        first_slot + (step * height + level) * slice_lanes + lane);
          }
        });
      }
    }
    columns += std::size_t{slice->lengths[0]} * slice_lanes;
    first_slot += std::size_t{slice->lengths[0]} * slice_lanes * height;
  }
}

void walk_scattered(const Part& part, auto visit_row) {
  const auto* run = static_cast<const Run*>(part.headers);
  std::size_t slot = 0;
  for (const Run* last = run + part.header_count; run != last; ++run) {
    std::uint32_t column = run->first_column;
    for (const std::size_t end = slot + run->entries; slot < end; ++slot) {
      const std::uint32_t word = part.short_words
                                     ? static_cast<const std::uint16_t*>(part.indices)[slot]
                                     : static_cast<const std::uint32_t*>(part.indices)[slot];
      column += word >> part.row_bits;
      visit_row(word & ((1U << part.row_bits) - 1),
                [&](auto visit_entry) { visit_entry(column, slot); });
    }
  }
}

/// Calls `visit_row(row, entries)` for runs of entries that share a row of the block; a row may
/// have several. `entries(visit_entry)` calls `visit_entry(column, slot)` for each. Padding is left
/// out.
void walk(const Part& part, auto visit_row) {
  switch (part.layout) {
    case Layout::bands:
      return walk_bands(part, visit_row);
    case Layout::slices:
      return walk_slices(part, visit_row);
    case Layout::scattered:
      return walk_scattered(part, visit_row);
  }
}

}  // namespace tamis::detail::cpu
