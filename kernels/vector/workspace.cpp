#include "kernels/vector/workspace.hpp"

namespace tamis {

ReduceWorkspace::ReduceWorkspace(Gpu gpu) : scratch_(new detail::ReduceScratch(gpu)) {}

std::size_t ReduceWorkspace::bytes() const {
  return scratch_ ? scratch_->partials.size_bytes() + scratch_->finished_blocks.size_bytes() : 0;
}

}  // namespace tamis
