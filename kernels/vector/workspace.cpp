#include "kernels/vector/workspace.hpp"

namespace tamis {

ReduceWorkspace::ReduceWorkspace(Gpu gpu) : scratch_(new detail::ReduceScratch(gpu)) {}

std::size_t ReduceWorkspace::bytes() const {
  if (!scratch_) return 0;
  return scratch_->partials.size_bytes() + scratch_->joins.size_bytes() +
         scratch_->finished_blocks.size_bytes();
}

}  // namespace tamis
