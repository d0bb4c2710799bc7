#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "src/spmv/cpu/counting_sort.hpp"
#include "src/spmv/cpu/pack.hpp"
#include "src/spmv/cpu/partition.hpp"

namespace tamis::detail::cpu {
namespace {

/// Windows start on multiples of this many columns.
constexpr std::uint32_t bin_columns = 1024;
constexpr std::uint32_t window_bins = window_columns / bin_columns;

/// Lists are sorted by length in batches: larger ones save padding, and spread the accesses to x.
constexpr std::size_t sorted_lists = 512;

/// A list under `max_lane_length` goes alone if it would cost its neighbours more padding than
/// this.
constexpr std::uint32_t max_slice_padding = 64;
constexpr std::uint32_t max_slice_steps = std::numeric_limits<std::uint8_t>::max();

/// The columns of `height` consecutive rows, whose entries follow one another from `first`.
struct List {
  const Entry* first;
  std::uint32_t length;
  std::uint32_t height;
};

std::vector<List> find_lists(std::span<const Entry> entries,
                             std::span<const std::uint32_t> tile_rows) {
  // Several vectors are multiplied in the caller's order, so rows must be consecutive there too.
  const auto in_matrix = [&](std::uint32_t row) {
    return tile_rows.empty() ? row : tile_rows[row];
  };
  std::vector<List> lists;
  for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (end < entries.size() && entries[end].row == entries[begin].row) ++end;
    const auto row = entries.subspan(begin, end - begin);
    const auto shares = [&](const List& list) {
      return list.height < max_slice_height &&
             in_matrix(list.first->row) + list.height == in_matrix(row[0].row) &&
             have_same_columns({list.first, list.length}, row);
    };
    if (!lists.empty() && shares(lists.back())) {
      ++lists.back().height;
    } else {
      lists.push_back({row.data(), static_cast<std::uint32_t>(row.size()), 1});
    }
  }
  return lists;
}

/// Writes the slices of one window.
class SliceWriter {
 public:
  SliceWriter(std::uint32_t first_column, std::vector<std::uint32_t>& sources)
      : first_column_(first_column), sources_(sources) {}

  /// `lists` are ordered by height, and then by falling length.
  void write(std::span<const List> lists) {
    while (!lists.empty()) {
      std::size_t count = 0;
      std::size_t entries = 0;
      while (count < std::min<std::size_t>(slice_lanes, lists.size()) &&
             lists[count].height == lists[0].height) {
        entries += lists[count++].length;
      }
      if (lists[0].length > max_lane_length ||
          std::size_t{lists[0].length} * slice_lanes > entries + max_slice_padding) {
        count = 1;
        write_alone(lists[0]);
      } else {
        write_side_by_side(lists.first(count));
      }
      lists = lists.subspan(count);
    }
  }

  std::vector<Slice> slices;
  std::vector<std::uint16_t> columns;

 private:
  void write_side_by_side(std::span<const List> lists) {
    Slice slice{};
    slice.height = static_cast<std::uint8_t>(lists[0].height);
    slice.lists = static_cast<std::uint8_t>(lists.size());
    for (std::size_t lane = 0; lane < lists.size(); ++lane) {
      slice.rows[lane] = static_cast<std::uint16_t>(lists[lane].first->row);
      slice.lengths[lane] = static_cast<std::uint8_t>(lists[lane].length);
    }
    write_slots(slice, [&](std::size_t lane, std::size_t step, std::size_t level) {
      return lists[lane].first[level * lists[lane].length + step];
    });
  }

  void write_alone(const List& list) {
    constexpr std::uint32_t capacity = max_slice_steps * slice_lanes;
    for (std::uint32_t done = 0; done < list.length; done += capacity) {
      const std::uint32_t length = std::min(capacity, list.length - done);
      Slice slice{};
      slice.height = static_cast<std::uint8_t>(list.height);
      for (int lane = 0; lane < slice_lanes; ++lane) {
        slice.rows[lane] = static_cast<std::uint16_t>(list.first->row);
        slice.lengths[lane] =
            static_cast<std::uint8_t>((length + slice_lanes - 1 - lane) / slice_lanes);
      }
      write_slots(slice, [&](std::size_t lane, std::size_t step, std::size_t level) {
        return list.first[level * list.length + done + step * slice_lanes + lane];
      });
    }
  }

  template <class EntryAt>
  void write_slots(const Slice& slice, EntryAt entry_at) {
    slices.push_back(slice);
    const std::size_t codes = std::size_t{slice.lengths[0]} * slice_lanes;
    std::uint16_t* column = extend(columns, codes);
    std::uint32_t* source = extend(sources_, codes * slice.height);
    for (int step = 0; step < slice.lengths[0]; ++step, column += slice_lanes) {
      for (int level = 0; level < slice.height; ++level) {
        for (int lane = 0; lane < slice_lanes; ++lane) {
          const Entry entry = entry_at(step < slice.lengths[lane] ? lane : 0, step, level);
          *source++ = entry.source;
          column[lane] = static_cast<std::uint16_t>(entry.column - first_column_);
        }
      }
    }
  }

  template <class Element>
  static Element* extend(std::vector<Element>& elements, std::size_t count) {
    elements.resize(elements.size() + count);
    return elements.data() + elements.size() - count;
  }

  std::uint32_t first_column_;
  std::vector<std::uint32_t>& sources_;
};

/// Says how the kernel is to fetch an x that outgrows the cache.
void plan_fetches(Part& part, std::span<const std::uint16_t> columns, std::size_t value_bytes,
                  Arena& arena) {
  constexpr std::size_t lines_ahead = 4096 / cache_line;  // as in prefetch_ahead
  const int shift = std::countr_zero(cache_line / value_bytes);
  std::vector<std::uint8_t> is_met(window_columns >> shift);
  std::vector<std::uint16_t> lines;
  std::size_t foreseen = 0;  // by asking for x a fixed distance past each column
  for (const std::uint16_t column : columns) {
    const std::size_t line = column >> shift;
    if (std::exchange(is_met[line], 1) != 0) continue;
    lines.push_back(column);
    foreseen += line < lines_ahead || is_met[line - lines_ahead] != 0;
  }
  // A sweep keeps a more even pace than a list, but asks for each line many times.
  part.sweeps_x = 3 * foreseen >= 2 * lines.size() && 32 * lines.size() >= columns.size();
  // A longer list would take about as long as the product.
  if (part.sweeps_x || 4 * lines.size() > columns.size()) return;
  part.x_lines = arena.copy(lines);
  part.x_line_count = static_cast<std::uint32_t>(lines.size());
}

void pack_window(std::span<const Entry> entries, std::uint32_t first_column, Draft& draft,
                 Arena& arena) {
  constexpr std::size_t lengths = max_lane_length + 2;
  const std::vector<List> lists = find_lists(entries, draft.tile_rows);
  const std::size_t batches = (lists.size() + sorted_lists - 1) / sorted_lists;
  SliceWriter writer(first_column, draft.sources);
  std::vector<List> batch;
  std::vector<List> sorted;
  for (std::size_t b = 0; b < batches; ++b) {
    batch.assign(lists.data() + lists.size() * b / batches,
                 lists.data() + lists.size() * (b + 1) / batches);
    counting_sort(batch, sorted, max_slice_height * lengths, [](const List& list) {
      return list.height * lengths - 1 - std::min(list.length, max_lane_length + 1);
    });
    writer.write(sorted);
  }
  Part part{.layout = Layout::slices,
            .first_column = first_column,
            .entries = static_cast<std::uint32_t>(entries.size())};
  if (!draft.is_inner && draft.cols * draft.value_bytes > cached_bytes) {
    plan_fetches(part, writer.columns, draft.value_bytes, arena);
  }
  draft.add_part(part, writer.slices, writer.columns, arena);
}

/// A slice spends about as much on each row as the scattered layout does on two entries.
std::size_t min_window_entries(std::span<const Entry> entries) {
  std::size_t rows = 1;
  for (std::size_t i = 1; i < entries.size(); ++i) rows += entries[i].row != entries[i - 1].row;
  return std::max<std::size_t>(2 * rows, 32);
}

}  // namespace

void pack_slices(Draft& draft, Arena& arena) {
  if (draft.entries.empty()) return;

  const auto [lowest, highest] = std::ranges::minmax(draft.entries, {}, &Entry::column);
  const auto bin_of = [first = lowest.column](const Entry& entry) {
    return (entry.column - first) / bin_columns;
  };
  const std::uint32_t bins = bin_of(highest) + 1;
  const std::size_t needed = min_window_entries(draft.entries);
  if (draft.entries.size() < needed) return;
  if (bins <= window_bins) {
    pack_window(draft.entries, draft.is_inner ? 0 : lowest.column, draft, arena);
    draft.entries.clear();
    return;
  }

  std::vector<std::uint32_t> counts(bins);
  for (const Entry& entry : draft.entries) ++counts[bin_of(entry)];
  // A window opens at a bin that holds its share, so that a stray column doesn't place it.
  std::vector<std::uint32_t> first_columns;
  std::vector<std::uint32_t> window_of(bins);  // counted from 1; 0 is outside them all
  for (std::uint32_t bin = 0; bin < bins; ++bin) {
    if (std::size_t{counts[bin]} * window_bins < needed) continue;
    const std::uint32_t end = std::min(bin + window_bins, bins);
    if (std::reduce(counts.begin() + bin, counts.begin() + end) < needed) continue;
    first_columns.push_back(lowest.column + bin * bin_columns);
    std::fill(window_of.begin() + bin, window_of.begin() + end, first_columns.size());
    bin = end - 1;
  }
  if (first_columns.empty()) return;

  const auto ends = counting_sort(draft.entries, draft.scratch, first_columns.size() + 1,
                                  [&](const Entry& entry) { return window_of[bin_of(entry)]; });
  const Entry* sorted = draft.scratch.data();
  for (std::size_t w = 0; w < first_columns.size(); ++w) {
    pack_window({sorted + ends[w], sorted + ends[w + 1]}, first_columns[w], draft, arena);
  }
  draft.entries.assign(sorted, sorted + ends[0]);
}

}  // namespace tamis::detail::cpu
