#include "src/spmv/gpu/report.hpp"

#include <fmt/format.h>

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

template <class V>
PlanRegion describe_region(const Region<V>& region, RegionBounds bounds, int vectors) {
  const Description layout =
      std::visit([](const auto& any) { return describe(any); }, region.layout);
  PlanRegion words{.first_row = bounds.begin.row,
                   .rows = bounds.end.row - bounds.begin.row,
                   .entries = region.entries,
                   .bytes = region.bytes(),
                   .layout = layout.name,
                   .indices = layout.indices,
                   .values = describe_values(region.values.coding, region.values.dictionary.size()),
                   .reason = layout.reason};
  if (region.strips.count > 1) words.layout += fmt::format(" in {} strips", region.strips.count);
  if (region.diagonal != nullptr) words.values += ", with the diagonal apart";
  if (vectors > 1) {
    words.reason = fmt::format("{} vectors share each gather", vectors);
  } else if (bounds.stretch.end_sample > 0) {  // Otherwise its scatter wasn't sampled.
    words.reason = fmt::format("scatter {:.2f}: {}", bounds.stretch.mean_scatter, layout.reason);
  }
  return words;
}

#define TAMIS_INSTANTIATE(V) \
  template PlanRegion describe_region(const Region<V>&, RegionBounds, int);
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
