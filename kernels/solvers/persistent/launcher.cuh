// The host's part: deciding whether the persistent kernel can serve a solver, and launching it.
#pragma once

#include <algorithm>
#include <memory>

#include "kernels/solvers/persistent/kernel.cuh"
#include "kernels/spmv/plan/region.hpp"
#include "kernels/vector/vector_space.hpp"

namespace tamis::detail::persistent {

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

  const PersistentReport& run(std::int64_t steps) {
    // No launch uses a tag of an earlier one, so the boards never need clearing.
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
  Mailbox<PersistentReport, Gpu> report_;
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
  return [launcher](std::int64_t steps) -> const PersistentReport& { return launcher->run(steps); };
}

}  // namespace tamis::detail
