// Puts a region's choices into words.
#pragma once

#include "src/spmv/gpu/choose.hpp"
#include "tamis/plan_report.hpp"

namespace tamis::detail {

PlanRegion describe(const Arrangement& arrangement, RegionBounds bounds, int vectors,
                    ValueCoding coding, std::size_t dictionary_size, std::size_t bytes);

template <class V>
PlanRegion describe(const Region<V>& region, RegionBounds bounds, int vectors) {
  PlanRegion words = describe(region, bounds, vectors, region.values.coding,
                              region.values.dictionary.size(), region.bytes());
  if (region.diagonal != nullptr) words.values += ", with the diagonal apart";
  return words;
}

}  // namespace tamis::detail
