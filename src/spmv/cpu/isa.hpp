// Chooses among the builds of the kernels, by what the processor can run.
#pragma once

#include "src/runtime/isa.hpp"
#include "src/spmv/cpu/batch.hpp"
#include "src/spmv/cpu/layout.hpp"

namespace tamis::detail::cpu {

/// The fastest on this processor.
Isa best_isa();

enum class Gather : std::uint8_t {
  by_loads,
  by_instruction,  ///< AVX-512's, for eight doubles
};

/// y += alpha * part * x, where y starts at the first row of the part's block. So does x, if the
/// part is inner.
template <class V>
using PartKernel = void (*)(const Part& part, V alpha, const V* x, V* y);

/// Y += alpha * batch * X, where Y starts at the first row of the batch's block.
template <class V>
using BatchKernel = void (*)(const Batch<V>& batch, V alpha, Strided<const V> x, Strided<V> y,
                             std::int64_t vectors);

template <class V>
struct Kernels {
  PartKernel<V> part;
  BatchKernel<V> batch;
};

/// `isa` must be at most `last_isa()`.
template <class V>
Kernels<V> kernels_for(Isa isa);

/// The kernels for registers of `Bytes` bytes, instantiated in the file that has their flags.
template <class V, int Bytes, Gather G = Gather::by_loads>
Kernels<V> kernels_of_width();
template <class V, int Bytes>
PartKernel<V> part_kernel_of_width();

}  // namespace tamis::detail::cpu
