// The persistent kernel. Each block copies its subdomain to shared memory, takes the steps there,
// and copies its own rows back. So a cycle may be cut into launches anywhere, with the same bits.
//
// Threads: a warp a slice in a product, and a thread two elements in a pass.
// Bytes: the matrix and the vectors once a launch. Each product sends its result through L2, at
// twice its size with the tags.
// Weak: each sum waits for a trip to L2 and back; and with scattered columns a halo may be many
// times its block's own rows.
#pragma once

#include <array>
#include <tuple>

#include "kernels/solvers/persistent/block_space.cuh"
#include "kernels/solvers/progress.hpp"

namespace tamis::detail::persistent {

inline constexpr u32 most_threads = 512;

/// What a block keeps ahead of its slices, vectors and halo.
template <class Step>
struct alignas(16) Header {
  Progress progress;
  std::remove_pointer_t<decltype(Step::scalars)> scalars;
  AnySums warp_sums[most_threads / warp_size];
};

template <class Step, class V>
struct Arguments {
  static constexpr int vectors = std::tuple_size_v<decltype(Step{}.vectors())>;

  Step step;
  V* homes[vectors];
  /// Equal pointers share a place in shared memory. A null one has -1.
  int places[vectors];
  int distinct_vectors;  ///< the scaling's place comes after these

  SliceReader<short_lane_entries, ConstantValues<V>> slices;
  const Piece* pieces;
  AnyValues<V> values;
  const Subdomain* subdomains;
  const LocalColumns* columns;
  const u32* halos;
  u32 halo_room;
  u32 most_slices;
  u32 most_elements;
  Mail<V> mail;
  PersistentReport* report;
};

/// A block's shared memory holds a `Header`, its slices, its vectors, the scaling, and its halo.
template <class Step, class V>
struct BlockMemory {
  const Arguments<Step, V>& given;
  Subdomain own = given.subdomains[blockIdx.x];
  Header<Step>& header = *dynamic_shared<Header<Step>>();
  LocalSlice<V>* slices = reinterpret_cast<LocalSlice<V>*>(&header + 1);
  V* vectors = reinterpret_cast<V*>(slices + given.most_slices);
  V* factors = vectors + given.distinct_vectors * given.most_elements;
  u32* halo =
      reinterpret_cast<u32*>(factors + (given.step.scaling.exists() ? given.most_elements : 0));

  __device__ V* vector(int k) const {
    return given.places[k] >= 0 ? vectors + given.places[k] * given.most_elements : nullptr;
  }

  /// The step, with pointers to the block's copies.
  __device__ Step step() const {
    Step local = given.step;
    local.progress = &header.progress;
    local.scalars = &header.scalars;
    if (local.scaling.exists()) local.scaling.factors = factors;
#pragma unroll
    for (int k = 0; k < given.vectors; ++k) *local.vectors()[k] = vector(k);
    return local;
  }

  __device__ void copy_in() const {
    if (threadIdx.x == 0) {
      header.progress = *given.step.progress;
      header.scalars = *given.step.scalars;
    }
    for (u32 i = threadIdx.x; i < own.elements(); i += blockDim.x) copy_element_in(i);
    for (u32 k = warp_in_block(); k < own.slices; k += blockDim.x / warp_size) {
      const u32 index = own.first_slice + k;
      slices[k].load(index, given.slices.head(index), given.pieces, given.values, given.columns,
                     own.first_row);
    }
    __syncthreads();
  }

  /// Only after a step, by when every block has read what this overwrites.
  __device__ void copy_out() const {
    for (u32 i = threadIdx.x; i < own.rows; i += blockDim.x) {
#pragma unroll
      for (int k = 0; k < given.vectors; ++k) {
        if (given.places[k] >= 0) given.homes[k][own.first_row + i] = vector(k)[i];
      }
    }
    if (blockIdx.x > 0 || threadIdx.x > 0) return;
    *given.step.progress = header.progress;
    *given.step.scalars = header.scalars;
  }

  /// Tells the host the residuals of the last `max_batch` iterations.
  __device__ void report_recent() const {
    if (blockIdx.x > 0 || threadIdx.x >= max_batch) return;
    const auto done = static_cast<u32>(header.progress.iterations);
    if (threadIdx.x >= done) return;
    const u32 i = done - 1 - threadIdx.x;
    given.report->recent[i % PersistentReport::most_steps] = header.progress.recent[i % max_batch];
  }

 private:
  /// Padding is zero in every vector, and passes leave it so.
  __device__ void copy_element_in(u32 i) const {
    const u32 in_halo = i - own.halo_begin();
    u32 row = i < own.rows ? own.first_row + i : none;
    if (in_halo < own.halo_rows)
      row = halo[in_halo] = given.halos[blockIdx.x * given.halo_room + in_halo];
    const auto load = [&](const V* home) {
      return home != nullptr && row != none ? home[row] : V{};
    };
    V loaded[Arguments<Step, V>::vectors];
#pragma unroll
    for (int k = 0; k < given.vectors; ++k) loaded[k] = load(given.homes[k]);
    if (given.step.scaling.exists()) factors[i] = load(given.step.scaling.factors);
#pragma unroll
    for (int k = 0; k < given.vectors; ++k) {
      if (given.places[k] >= 0) vector(k)[i] = loaded[k];
    }
  }
};

template <class Step, class V>
__global__ void __launch_bounds__(most_threads, 1)
    persistent_kernel(Arguments<Step, V> given, u32 steps) {
  if (steps == 0) return;
  const BlockMemory<Step, V> memory{given};
  const Step step = memory.step();
  BlockSpace<V> space{memory.own,    memory.slices,           memory.halo, memory.header.warp_sums,
                      step.progress, given.pieces != nullptr, given.mail};
  memory.copy_in();
  if (step.progress->running()) {
#pragma unroll 1
    for (u32 done = 1;; ++done) {
      step(space);
      const bool ends = done == steps || !step.progress->running();
      if (ends || done % max_batch == 0) memory.report_recent();
      if (ends) break;
    }
    memory.copy_out();
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) static_cast<CycleState&>(*given.report) = *step.progress;
}

}  // namespace tamis::detail::persistent
