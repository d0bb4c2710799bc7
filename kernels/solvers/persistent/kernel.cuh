// The persistent kernel. Each block copies its subdomain to shared memory, takes the steps there,
// and copies its own rows back. So a cycle may be cut into launches anywhere, with the same bits.
//
// Threads: a warp a slice in a product, and a thread an element in a pass.
// Bytes: the matrix and the vectors once a launch. A product then sends 16 for each double.
// Weak: each sum waits for a trip to L2 and back; and with scattered columns a halo may be many
// times its block's own rows.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>

#include "kernels/solvers/persistent/block_space.cuh"
#include "kernels/solvers/progress.hpp"
#include "kernels/spmv/plan/region.hpp"
#include "kernels/vector/vector_space.hpp"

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
  LongReport* report;
};

/// A block's shared memory holds a `Header`, its slices, its vectors, the scaling, and its halo.
template <class Step, class V>
struct Resident {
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
    given.report->recent[i % LongReport::most_steps] = header.progress.recent[i % max_batch];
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
  const Resident<Step, V> resident{given};
  const Step step = resident.step();
  BlockSpace<V> space{
      resident.own,  resident.slices,         resident.halo, resident.header.warp_sums,
      step.progress, given.pieces != nullptr, given.mail};
  resident.copy_in();
  if (step.progress->running()) {
#pragma unroll 1
    for (u32 done = 1;; ++done) {
      step(space);
      const bool ends = done == steps || !step.progress->running();
      if (ends || done % max_batch == 0) resident.report_recent();
      if (ends) break;
    }
    resident.copy_out();
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) static_cast<CycleState&>(*given.report) = *step.progress;
}

template <class Step, class V>
class Launcher {
 public:
  Launcher(const Step& step, const Region<V>& region, Gpu gpu) : gpu_(gpu) {
    arguments_.step = step;
    place_vectors();
    const int copied = arguments_.distinct_vectors + (step.scaling.exists() ? 1 : 0);
    if (region.shared_bytes_limit < sizeof(Header<Step>)) return;
    const Budget budget{region.shared_bytes_limit - sizeof(Header<Step>), sizeof(LocalSlice<V>),
                        copied * sizeof(V) + sizeof(u32)};
    const auto& layout = std::get<SliceLayout>(region.layout);
    auto found = find_subdomains(layout, region.rows, budget, gpu);
    if (!found) return;
    subdomains_ = std::move(*found);
    const auto blocks = static_cast<u32>(subdomains_.of_block.size());
    rows_ = zeroed<Message<V>>(blocks > 1 ? 2 * region.rows : 0, gpu);
    sums_ = zeroed<Message<AnySums>>(blocks > 1 ? 2 * Mail<V>::copies * most_blocks : 0, gpu);

    arguments_.slices = read_slices<short_lane_entries>(layout, ConstantValues<V>{});
    arguments_.pieces = layout.pieces.data();
    arguments_.values = AnyValues<V>::of(region.values);
    arguments_.subdomains = subdomains_.of_block.data();
    arguments_.columns = subdomains_.columns.data();
    arguments_.halos = subdomains_.halos.data();
    arguments_.halo_room = subdomains_.halo_room;
    arguments_.most_slices = subdomains_.most_slices;
    arguments_.most_elements = subdomains_.most_elements;
    arguments_.mail = {rows_.data(), rows_.data() + rows_.size() / 2, sums_.data(), 0};
    arguments_.report = report_.get();

    const u32 warps =
        std::max({2U, subdomains_.most_slices, ceil_div(subdomains_.most_elements, 2 * warp_size)});
    shape_ = {
        blocks, std::min(warps * warp_size, most_threads),
        sizeof(Header<Step>) + budget.need(subdomains_.most_slices, subdomains_.most_elements)};
    // The kernel's own limit is the device's, since other solvers share it.
    prepare_once<persistent_kernel<Step, V>>(device_info().shared_bytes_per_block);
    // Only a launch tells whether the stream may use that much of the device.
    usable_ = launch_together(persistent_kernel<Step, V>, shape_, gpu.stream, arguments_, 0U) ==
              cudaSuccess;
    if (!usable_) cudaGetLastError();
  }

  bool is_usable() const { return usable_; }

  const LongReport& run(std::int64_t steps) {
    constexpr u32 most_messages_a_step = 8;
    check(launch_together(persistent_kernel<Step, V>, shape_, gpu_.stream, arguments_,
                          static_cast<u32>(steps)),
          "launch a kernel");
    arguments_.mail.tag += static_cast<u32>(steps) * most_messages_a_step;
    gpu_.stream.synchronize();
    return *report_.get();
  }

 private:
  void place_vectors() {
    V** const homes = arguments_.homes;
    for (int k = 0; k < arguments_.vectors; ++k) {
      homes[k] = *arguments_.step.vectors()[k];
      const auto same = std::find(homes, homes + k, homes[k]) - homes;
      arguments_.places[k] = homes[k] == nullptr ? -1
                             : same < k          ? arguments_.places[same]
                                                 : arguments_.distinct_vectors++;
    }
  }

  Gpu gpu_;
  Arguments<Step, V> arguments_{};
  Subdomains subdomains_{};
  DeviceBuffer<Message<V>> rows_;
  DeviceBuffer<Message<AnySums>> sums_;
  Mailbox<LongReport, Gpu> report_;
  Launch shape_;
  bool usable_ = false;
};

}  // namespace tamis::detail::persistent

namespace tamis::detail {

template <class Step, Scalar T>
PersistentSteps make_persistent(const Step& step, VectorSpace<T, Gpu>& space) {
  const auto* own = space.matrix().apply.template target<OwnLaunches<T, Gpu>>();
  if (own == nullptr || own->slices == nullptr || space.is_distributed()) return {};
  const auto launcher =
      std::make_shared<persistent::Launcher<Step, DeviceScalar<T>>>(step, *own->slices, space.on());
  if (!launcher->is_usable()) return {};
  return [launcher](std::int64_t steps) -> const LongReport& { return launcher->run(steps); };
}

}  // namespace tamis::detail
