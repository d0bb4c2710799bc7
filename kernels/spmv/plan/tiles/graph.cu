#include "kernels/spmv/plan/tiles/graph.hpp"

#include "kernels/backend/loops.hpp"

namespace tamis::detail {

SymmetryShares sample_symmetry(Pattern pattern, ValueBits values, Gpu gpu) {
  // Four counts of 16 bits.
  const u64 counts =
      transform_reduce(sample_entries, gpu, u64{0}, Sum{}, [=] __device__(u32 sample) {
        const u32 entry = sampled_entry(pattern, sample);
        const u32 row = pattern.row_of(entry);
        const u32 column = pattern.columns[entry];
        if (column == row) return u64{0};
        const auto has_twin = [&](bool hermitian) {
          return NodeGraph{pattern, 1, values, hermitian}.twin_of(row, entry) != none;
        };
        const auto goes_on = [&](u32 rows) {
          return row + rows < pattern.rows &&
                 pattern.find(row + rows, column + rows) != pattern.entries;
        };
        return 1 | u64{has_twin(false)} << 16 | u64{values.complex && has_twin(true)} << 32 |
               u64{goes_on(1) && goes_on(61)} << 48;
      });
  const auto share = [&](int field) {
    return static_cast<double>(counts >> 16 * field & 0xffff) /
           static_cast<double>(std::max<u64>(counts & 0xffff, 1));
  };
  return {share(1), share(2), share(3)};
}

std::optional<HeldPattern> find_blocks(Pattern pattern, u32 node_rows, Gpu gpu) {
  const u32 n = node_rows;
  if (pattern.rows % n != 0 || pattern.entries % (n * n) != 0) return std::nullopt;
  const auto is_uneven = [=] __device__(u32 row) {
    return pattern.length(row) % n != 0 || pattern.length(row) != pattern.length(row - row % n);
  };
  if (find_first(pattern.rows, gpu, is_uneven) < pattern.rows) return std::nullopt;

  const u32 nodes = pattern.rows / n;
  HeldPattern blocks;
  blocks.offsets = tabulate<u32>(nodes + 1, gpu, [=] __device__(u32 node) {
    return pattern.offsets[std::size_t{node} * n] / (n * n);
  });
  blocks.columns = {pattern.entries / (n * n), gpu};
  blocks.pattern = {nodes, nodes, pattern.entries / (n * n), blocks.offsets.data(),
                    blocks.columns.data()};
  const NodeGraph graph{blocks.pattern, n, {}, false};
  u32* columns = blocks.columns.data();
  auto mismatch = zeroed<u32>(1, gpu);
  u32* has_mismatch = mismatch.data();
  constexpr u32 lanes = 16;
  for_each<lanes>(nodes, gpu, [=] __device__(u32 node) {
    for (u32 block = graph.pattern.offsets[node] + threadIdx.x % lanes;
         block < graph.pattern.offsets[node + 1]; block += lanes) {
      const u32 column = pattern.columns[graph.entry_of(node, block, 0, 0)] / n;
      bool full = true;
      for (u32 p = 0; p < n; ++p) {
        for (u32 q = 0; q < n; ++q)
          full &= pattern.columns[graph.entry_of(node, block, p, q)] == column * n + q;
      }
      columns[block] = column;
      if (!full) *has_mismatch = 1;
    }
  });
  if (read_back(has_mismatch, gpu) != 0) return std::nullopt;
  return blocks;
}

}  // namespace tamis::detail
