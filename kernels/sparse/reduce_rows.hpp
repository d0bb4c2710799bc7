// A sum over each row of a pattern, in a fixed order.
//
//   reduce_rows(pattern, height, where, term, finish, stop)
//
// Each of the pattern's rows is a node of `height` rows. For each row r of each node, this enqueues
// `finish(node * height + r, total)`, where `total` adds `term(node, r, entry)` over the node's
// entries. A term may be any struct of whole words with a `+`, for which zeros are neutral. It may
// be asked for twice, so what it stores must not depend on what it stored. Nothing is done if
// `stop` points to anything but 0 by then.
#pragma once

#include <cstdint>

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/blocks.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/sparse/reduce_rows.cuh"
#endif

namespace tamis::detail {

template <class Extent, class Term, class Finish>
void reduce_rows(CsrPattern<u32> pattern, Extent height, Cpu cpu, Term term, Finish finish,
                 const std::int64_t* stop = nullptr) {
  if (stop != nullptr && *stop != 0) return;
  constexpr u64 entries_a_task = 1 << 15;
  const u64 work = (u64{pattern.entries} + pattern.rows + 1) * height * height;
  const auto grain = static_cast<std::int64_t>(1 + entries_a_task * pattern.rows / work);
  parallel_for(cpu, pattern.rows, grain, [&](std::int64_t begin, std::int64_t end) {
    const Term own = term;  // A copy, so that the compiler knows that no store changes it.
    for (auto node = static_cast<u32>(begin); node < end; ++node) {
      for (u32 r = 0; r < height; ++r) {
        decltype(own(node, r, node)) even{}, odd{};
        u32 entry = pattern.offsets[node];
        const u32 last = pattern.offsets[node + 1];
        for (; entry + 1 < last; entry += 2) {
          even = even + own(node, r, entry);
          odd = odd + own(node, r, entry + 1);
        }
        if (entry < last) even = even + own(node, r, entry);
        finish(node * height + r, even + odd);
      }
    }
  });
}

#if defined(TAMIS_GPU_SIDE) && !TAMIS_HAS_CUDA
template <class Extent, class Term, class Finish>
void reduce_rows(CsrPattern<u32>, Extent, Gpu, Term, Finish, const std::int64_t* = nullptr) {
  throw_no_cuda();
}
#endif

/// Enqueues `visit(node, r, entry)` for each row r of each block. It may be called twice.
template <class Visit>
struct VisitAsTerm {
  Visit visit;
  TAMIS_LAMBDA u32 operator()(u32 node, u32 r, u32 entry) const {
    visit(node, r, entry);
    return 0;
  }
  TAMIS_LAMBDA void operator()(u32, u32) const {}
};
template <class Extent, class Where, class Visit>
void for_each_block_row(CsrPattern<u32> pattern, Extent height, Where where, Visit visit) {
  reduce_rows(pattern, height, where, VisitAsTerm<Visit>{visit}, VisitAsTerm<Visit>{visit});
}

}  // namespace tamis::detail
