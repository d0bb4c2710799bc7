// What a layout is given to lay out a run of rows, whatever their value type.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/spmv/plan/region.hpp"

namespace tamis::detail {

enum class Effort {
  least,     ///< slices with plain values, in as few passes as can be
  moderate,  ///< any layout and coding that stores each entry
  thorough,  ///< also symmetry, blocks and other structure in the values
};

struct Arranged {
  Arrangement arrangement;
  DeviceBuffer<u32> sources;  ///< the entry that belongs at each value position
};

struct Arranger {
  Pattern pattern;
  ValueBits values;
  u32 first_row;
  Machine machine;
  Gpu gpu;
  Effort effort;
  std::vector<Arranged> results{};

  void add(AnyLayout layout, u32 entries, DeviceBuffer<u32> sources, Strips strips = {}) {
    results.push_back({{first_row, pattern.rows, pattern.cols, entries, strips, std::move(layout),
                        machine.shared_bytes},
                       std::move(sources)});
  }

  std::size_t value_bytes() const { return values.words_each * sizeof(u32); }

  /// Each row costs a partial sum in each strip, which eight entries should share.
  u64 affordable_strips() const {
    return std::max<u64>(1, pattern.entries / (pattern.rows * u64{8}));
  }
};

}  // namespace tamis::detail
