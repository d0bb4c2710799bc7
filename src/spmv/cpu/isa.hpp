// Chooses among the builds of the kernels, by what the processor can run.
#pragma once

#include "src/spmv/cpu/batch.hpp"
#include "src/spmv/cpu/layout.hpp"

namespace tamis::detail::cpu {

/// In rising order: a processor that runs one runs those before it. All give the same bits.
enum class Isa : std::uint8_t { portable, avx2, avx512 };

Isa best_isa();

/// y += alpha * part * x, where y starts at the first row of the part's block.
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

/// `isa` must be at most `best_isa()`.
template <class V>
Kernels<V> kernels_for(Isa isa);

/// The kernels for registers of `Bytes` bytes, instantiated in the file that has their flags.
template <class V, int Bytes>
Kernels<V> kernels_of_width();

}  // namespace tamis::detail::cpu
