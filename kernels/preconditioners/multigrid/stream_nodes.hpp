// The cycle's product with a matrix of blocks, on the CPU. The elements of x that a node needs are
// gathered once, and each of its rows is then a dot product of consecutive values.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/cpu/prefetch.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

/// Takes its arguments by value, so that the compiler knows that no store changes them.
template <class F, class Height, class Width, class Outcome>
void stream_some_nodes(BlockCsr<const F, u32, Height, Width> a, const F* x, Outcome outcome,
                       u32 begin, u32 end) {
  constexpr u32 most_blocks = 64;
  constexpr u32 lanes = 4;
  std::array<F, most_blocks * bound_of<Width>> gathered;
  for (u32 node = begin; node < end; ++node) {
    F sums[bound_of<Height>][lanes]{};
    const u32 last = a.pattern.offsets[node + 1];
    for (u32 first = a.pattern.offsets[node]; first < last; first += most_blocks) {
      const std::size_t blocks = std::min(most_blocks, last - first);
      for (std::size_t k = 0; k < blocks; ++k) {
        const F* const of_node = x + std::size_t{a.pattern.columns[first + k]} * a.width;
        std::memcpy(&gathered[k * a.width], of_node, a.width * sizeof(F));
      }
      const F* const values = a.block_row(node, first, 0);
      const std::size_t stride = std::size_t{a.pattern.length(node)} * a.width;
      std::size_t t = 0;
      for (; t + lanes <= blocks * a.width; t += lanes) {
        cpu::prefetch_ahead<0, lanes * bound_of<Height>>(values + t * a.height);
        for (u32 r = 0; r < a.height; ++r) {
#pragma omp simd
          for (std::size_t k = 0; k < lanes; ++k)
            sums[r][k] += values[r * stride + t + k] * gathered[t + k];
        }
      }
      for (; t < blocks * a.width; ++t) {
        for (u32 r = 0; r < a.height; ++r) sums[r][0] += values[r * stride + t] * gathered[t];
      }
    }
    for (u32 r = 0, row = node * a.height; r < a.height; ++r, ++row) {
      outcome.store(row, outcome.load(row), sum_of<lanes>([&](int k) { return sums[r][k]; }));
    }
  }
}

template <class F, class Height, class Width, class Outcome>
void stream_nodes(BlockCsr<const F, u32, Height, Width> a, const F* x, Outcome outcome,
                  const std::int64_t* stop, Cpu cpu) {
  if (stop != nullptr && *stop != 0) return;
  parallel_for(
      cpu, a.pattern.rows, rows_a_task(a.pattern, u64{a.height} * a.width),
      [&](std::int64_t begin, std::int64_t end) { stream_some_nodes(a, x, outcome, begin, end); });
}

}  // namespace tamis::detail::amg
