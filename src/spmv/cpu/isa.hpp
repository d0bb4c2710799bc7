// Chooses among the builds of the kernels, by what the processor can run.
#pragma once

#include "src/spmv/cpu/layout.hpp"

namespace tamis::detail::cpu {

/// In rising order: a processor that runs one runs those before it. All give the same bits.
enum class Isa : std::uint8_t { portable, avx2, avx512 };

Isa best_isa();

/// y += alpha * part * x, where y starts at the first row of the part's block.
template <class V>
using PartKernel = void (*)(const Part& part, V alpha, const V* x, V* y);

/// `isa` must be at most `best_isa()`.
template <class V>
PartKernel<V> part_kernel(Isa isa);

/// The PartKernel for registers of `Bytes` bytes, instantiated in the file that has their flags.
template <class V, int Bytes>
void multiply_part(const Part& part, V alpha, const V* x, V* y);

}  // namespace tamis::detail::cpu
