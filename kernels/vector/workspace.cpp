#include "kernels/vector/workspace.hpp"

#include "kernels/backend/scalar.hpp"
#include "kernels/vector/merge_path.hpp"
#include "src/runtime/current_device.hpp"
#include "tamis/device.hpp"

namespace tamis {
namespace detail {

ReduceScratch::ReduceScratch(Gpu gpu)
    : stream(gpu.stream),
      device(current_device()),
      most_blocks(device_info().multiprocessors * resident_blocks),
      partials(sizeof(ShareEnds<Complex<double>>) * block_warps * most_blocks, gpu),
      finished_blocks(1, gpu),
      enqueuing(gpu.stream) {
  fill_zero(finished_blocks.span(), stream);
}

ReduceScratch& ReduceScratch::of(const ReduceWorkspace& workspace) {
  if (!workspace.scratch_) throw ArgumentError("the workspace has been moved from");
  return *workspace.scratch_;
}

}  // namespace detail

ReduceWorkspace::ReduceWorkspace(Gpu gpu)
    : scratch_(std::make_unique<detail::ReduceScratch>(gpu)) {}
ReduceWorkspace::ReduceWorkspace(ReduceWorkspace&&) noexcept = default;
ReduceWorkspace& ReduceWorkspace::operator=(ReduceWorkspace&&) noexcept = default;
ReduceWorkspace::~ReduceWorkspace() = default;

std::size_t ReduceWorkspace::bytes() const {
  return scratch_ ? scratch_->partials.size_bytes() + scratch_->finished_blocks.size_bytes() : 0;
}

}  // namespace tamis
