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

/// How many of the rows a CPU thread takes at a time, if an entry is that much work.
inline std::int64_t rows_a_task(CsrPattern<u32> pattern, u64 work = 1) {
  constexpr u64 work_a_task = 1 << 15;
  return 1 + work_a_task * pattern.rows / ((u64{pattern.entries} + pattern.rows + 1) * work);
}

/// `for_each` over the rows, where a body goes along its row, and so even a few are worth sharing
/// out.
template <class Where, class Body>
void for_each_row(CsrPattern<u32> pattern, Where where, Body body) {
  if constexpr (is_gpu<Where>) {
    for_each(pattern.rows, where, body);
  } else {
    parallel_for(where, pattern.rows, rows_a_task(pattern),
                 [&](std::int64_t begin, std::int64_t end) {
                   const Body own = body;
                   for (auto row = static_cast<u32>(begin); row < end; ++row) own(row);
                 });
  }
}

template <class Extent, class Term, class Finish>
void reduce_rows(CsrPattern<u32> pattern, Extent height, Cpu cpu, Term term, Finish finish,
                 const std::int64_t* stop = nullptr) {
  if (stop != nullptr && *stop != 0) return;
  const std::int64_t grain = rows_a_task(pattern, u64{height} * height);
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

template <class Visit>
struct VisitAsTerm {
  Visit visit;
  TAMIS_LAMBDA u32 operator()(u32 node, u32 r, u32 entry) const {
    visit(node, r, entry);
    return 0;
  }
  TAMIS_LAMBDA void operator()(u32, u32) const {}
};

/// Enqueues `visit(node, r, entry)` for each row r of each block. It may be called twice.
template <class Extent, class Where, class Visit>
void for_each_block_row(CsrPattern<u32> pattern, Extent height, Where where, Visit visit) {
  reduce_rows(pattern, height, where, VisitAsTerm<Visit>{visit}, VisitAsTerm<Visit>{visit});
}

}  // namespace tamis::detail
