#include "src/spmv/gpu/describe.hpp"

#include <fmt/format.h>

#include <string>

namespace tamis::detail {
namespace {

double percent(u32 part, u32 whole) { return 100.0 * part / whole; }

std::string describe_indices(const BandLayout& layout) {
  return fmt::format("diagonals, constant in {:.0f}% of bands",
                     percent(layout.constant_bands, layout.count()));
}

std::string describe_indices(const SliceLayout& layout) {
  return fmt::format("16 bits in {:.0f}% of slices, shared by rows in {:.0f}%",
                     percent(layout.slices_with_pages, layout.count()),
                     percent(layout.slices_sharing_columns, layout.count()));
}

std::string describe_values(ValueCoding coding, std::size_t dictionary_size) {
  switch (coding) {
    case ValueCoding::exact_float:
      return "exact floats";
    case ValueCoding::dictionary:
      return fmt::format("dictionary of {}", dictionary_size);
    case ValueCoding::constant:
      return "one constant";
    default:
      return "plain";
  }
}

}  // namespace

PlanRegion describe(const Arrangement& arrangement, RegionBounds bounds, int vectors,
                    ValueCoding coding, std::size_t dictionary_size, std::size_t bytes) {
  PlanRegion region{.first_row = bounds.begin.row,
                    .rows = bounds.end.row - bounds.begin.row,
                    .entries = arrangement.entries,
                    .bytes = bytes,
                    .values = describe_values(coding, dictionary_size)};
  const char* verdict = nullptr;
  if (const auto* bands = std::get_if<BandLayout>(&arrangement.layout)) {
    region.layout = "bands";
    region.indices = describe_indices(*bands);
    verdict = "neighbouring rows share their diagonals";
  } else if (const auto* slices = std::get_if<SliceLayout>(&arrangement.layout)) {
    region.layout = "slices";
    region.indices = describe_indices(*slices);
    verdict = bounds.stretch.scattered
                  ? "columns too sparse or too clustered to fill the rounds of panels"
                  : "the caches serve x well enough at this size";
  } else if (const auto* staged = std::get_if<StagedSliceLayout>(&arrangement.layout)) {
    region.layout = "staged slices";
    region.indices = describe_indices(*staged);
    verdict = "rows long enough to hold x in shared memory";
  } else {
    region.layout = "panels";
    region.indices = "32 bits for row and column together";
    verdict = "short rows, so y is held in shared memory and gathers are sorted";
  }
  if (arrangement.strips.count > 1) {
    region.layout += fmt::format(" in {} strips", arrangement.strips.count);
  }
  if (vectors > 1) {
    region.reason = fmt::format("{} vectors share each gather", vectors);
  } else if (bounds.stretch.end_sample == 0) {
    region.reason = "a small matrix takes one launch";
  } else {
    region.reason = fmt::format("scatter {:.2f}: {}", bounds.stretch.mean_scatter, verdict);
  }
  return region;
}

}  // namespace tamis::detail
