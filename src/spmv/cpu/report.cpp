// Says in words what a packed matrix holds.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

#include "src/spmv/cpu/packed_matrix.hpp"

namespace tamis::detail::cpu {
namespace {

// In the order of Layout and of Coding.
constexpr std::array layout_names{"bands", "slices", "scattered"};
constexpr std::array coding_names{
    "plain",   "exact floats", "dictionary", "16-bit dictionary", "one for each diagonal",
    "constant"};
constexpr std::array index_names{"diagonal offsets", "16-bit columns", "16-bit shared column lists",
                                 "16-bit row and gap", "32-bit row and gap"};
constexpr std::array layout_reasons{
    "lie on well-filled diagonals",
    "lie in windows of 65536 columns that hold two or more for each row",
    "lie on no diagonal and in no window with two for each row"};

/// How many entries of the matrix each stored one stands for.
std::int64_t uses_of(const Part& part) { return part.twins == Twins::none ? 1 : 2; }

/// How many entries have each layout, index form and coding.
struct Tally {
  std::array<std::int64_t, layout_names.size()> layouts{};
  std::array<std::int64_t, index_names.size()> indices{};
  std::array<std::int64_t, coding_names.size()> codings{};
  std::int64_t in_pairs = 0;

  void add(const Block& block) {
    for (const Part& part : block.parts) {
      const std::int64_t entries = uses_of(part) * part.entries;
      layouts[static_cast<int>(part.layout)] += entries;
      codings[static_cast<int>(part.coding)] += entries;
      if (part.twins != Twins::none) in_pairs += entries;
      if (part.layout == Layout::slices) {
        for (const Slice& slice :
             std::span(static_cast<const Slice*>(part.headers), part.header_count)) {
          const int columns = std::reduce(slice.lengths, slice.lengths + slice_lanes, 0);
          indices[slice.height == 1 ? 1 : 2] += uses_of(part) * columns * slice.height;
        }
      } else {
        indices[part.layout == Layout::bands ? 0 : part.short_words ? 3 : 4] += entries;
      }
    }
  }
};

std::size_t main_layout(std::span<const Block> blocks) {
  std::array<std::int64_t, layout_names.size()> entries{};
  for (const Block& block : blocks) {
    for (const Part& part : block.parts)
      entries[static_cast<int>(part.layout)] += uses_of(part) * part.entries;
  }
  return std::ranges::max_element(entries) - entries.begin();
}

double percent(std::int64_t some, std::int64_t all) {
  return 100.0 * static_cast<double>(some) / static_cast<double>(all);
}

/// "slices", or "slices 91.5%, scattered 8.5%". Shares that would print as 0 are left out.
std::string shares(std::span<const char* const> names, std::span<const std::int64_t> entries) {
  const std::int64_t all = std::reduce(entries.begin(), entries.end());
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const double share = percent(entries[i], all);
    if (share >= 99.95) return names[i];
    if (share >= 0.05)
      text += fmt::format("{}{} {:.1f}%", text.empty() ? "" : ", ", names[i], share);
  }
  return text;
}

PlanRegion without_entries(PlanRegion region) {
  region.layout = region.indices = region.values = "none";
  region.reason = "there are no entries";
  return region;
}

PlanRegion describe_region(std::span<const Block> blocks) {
  PlanRegion region{.first_row = blocks.front().first_row};
  region.rows = blocks.back().first_row + blocks.back().rows - region.first_row;
  Tally tally;
  for (const Block& block : blocks) {
    tally.add(block);
    region.entries += block.entries;
    region.bytes += block.bytes;
  }
  if (region.entries == 0) return without_entries(region);

  region.layout = shares(layout_names, tally.layouts);
  region.indices = shares(index_names, tally.indices);
  region.values = shares(coding_names, tally.codings);
  const std::size_t layout = main_layout(blocks);
  region.reason =
      fmt::format("{:.1f}% of the entries {}", percent(tally.layouts[layout], region.entries),
                  layout_reasons[layout]);
  if (blocks.front().kind == BlockKind::tall) {
    region.layout += fmt::format(", in blocks of {} rows", region.rows / std::ssize(blocks));
    region.reason = "x outgrows the cache, and nearby rows use each line of it under three times";
  } else if (blocks.front().kind == BlockKind::piece) {
    region.layout += fmt::format(", in {} pieces", blocks.size());
    region.reason += fmt::format("; a row of {} entries is too long for one thread",
                                 region.entries / region.rows);
  } else if (blocks.front().kind == BlockKind::tile) {
    region.layout += fmt::format(", in {} tiles", blocks.size());
    region.reason = "most entries equal their twins, which are near in the graph but not by number";
  }
  if (tally.in_pairs > 0) {
    region.values += fmt::format("; {:.1f}% in pairs", percent(tally.in_pairs, region.entries));
  }
  return region;
}

}  // namespace

PlanReport describe(const PackedMatrix& matrix) {
  PlanReport report;
  if (matrix.blocks.empty() && matrix.rows > 0) {
    report.regions.push_back(without_entries({.rows = matrix.rows}));
  }
  // A region is a run of blocks that are alike.
  for (std::span<const Block> rest = matrix.blocks; !rest.empty();) {
    const auto is_alike = [&, layout = main_layout(rest.first(1))](const Block& block) {
      return block.kind == rest.front().kind &&
             (block.kind == BlockKind::piece || block.kind == BlockKind::tile ||
              main_layout({&block, 1}) == layout);
    };
    const std::size_t count = std::ranges::find_if_not(rest, is_alike) - rest.begin();
    report.bytes += report.regions.emplace_back(describe_region(rest.first(count))).bytes;
    rest = rest.subspan(count);
  }
  return report;
}

}  // namespace tamis::detail::cpu
