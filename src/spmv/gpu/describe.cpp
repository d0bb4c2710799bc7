#include "src/spmv/gpu/describe.hpp"

#include <fmt/format.h>

#include <string>

namespace tamis::detail {
namespace {

std::string describe_values(ValueCoding coding, std::size_t dictionary_size) {
  switch (coding) {
    case ValueCoding::exact_float:
      return "exact floats";
    case ValueCoding::dictionary:
      return fmt::format("dictionary of {}", dictionary_size);
    case ValueCoding::constant:
      return "one constant";
    case ValueCoding::by_row:
      return "one for each row";
    default:
      return "plain";
  }
}

}  // namespace

PlanRegion describe(const Arrangement& arrangement, RegionBounds bounds, int vectors,
                    ValueCoding coding, std::size_t dictionary_size, std::size_t bytes) {
  const Description layout =
      std::visit([](const auto& any) { return describe(any); }, arrangement.layout);
  PlanRegion region{.first_row = bounds.begin.row,
                    .rows = bounds.end.row - bounds.begin.row,
                    .entries = arrangement.entries,
                    .bytes = bytes,
                    .layout = layout.name,
                    .indices = layout.indices,
                    .values = describe_values(coding, dictionary_size)};
  if (arrangement.strips.count > 1) {
    region.layout += fmt::format(" in {} strips", arrangement.strips.count);
  }
  if (vectors > 1) {
    region.reason = fmt::format("{} vectors share each gather", vectors);
  } else if (bounds.stretch.end_sample == 0) {  // Its scatter wasn't sampled.
    region.reason = layout.reason;
  } else {
    region.reason = fmt::format("scatter {:.2f}: {}", bounds.stretch.mean_scatter, layout.reason);
  }
  return region;
}

}  // namespace tamis::detail
