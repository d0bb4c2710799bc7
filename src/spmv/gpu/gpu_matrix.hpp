// A plan's own copy of its matrix: the regions, the diagonal, and how to refill both.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/sparse/diagonal.hpp"
#include "kernels/spmv/plan/column_factors.hpp"
#include "kernels/spmv/plan/inspect.hpp"
#include "kernels/spmv/plan/region.hpp"
#include "tamis/plan_options.hpp"
#include "tamis/plan_report.hpp"

namespace tamis::detail {

/// A run of rows whose entries 32 bits can count.
template <class V>
struct RowRun {
  std::int64_t first_row = 0;
  std::int64_t first_source = 0;  ///< the caller's entry that its sources count from
  std::vector<Region<V>> regions{};
  DeviceBuffer<V> diagonal{};  ///< empty in the quickest plans, which read it from their slices
  GatherSum<u32, Gpu> diagonal_entries{};  ///< kept if values may change
};

template <class V>
struct GpuMatrix {
  std::vector<RowRun<V>> runs{};  ///< none if the matrix has no entries
  ColumnFactors<V> column_factors{};
  PlanReport report{};
  bool conjugated = false;

  /// Packs a checked matrix that has entries.
  template <class I>
  static GpuMatrix pack(const CallerPattern<I>& caller, const V* values,
                        const PlanOptions& options);

  void update_values(const V* values, Gpu gpu);
  void write_diagonal(DeviceSpan<V> out, Scratch<V> scratch, Stream stream) const;
  void recover_values(V* values, Gpu gpu) const;

  template <class Visit>
  void for_each_region(Visit visit) const {
    for (const RowRun<V>& run : runs) {
      for (const Region<V>& region : run.regions) visit(region);
    }
  }
};

}  // namespace tamis::detail
