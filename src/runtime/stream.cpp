#include "tamis/stream.hpp"

#include "src/runtime/cuda.hpp"

namespace tamis {

void Stream::synchronize() const {
  const detail::IgnoreOtherCaptures scope;
  detail::check(cudaStreamSynchronize(handle_), "finish the stream's work");
}

OwnedStream::OwnedStream() {
  cudaStream_t handle = nullptr;
  detail::check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking), "create a stream");
  handle_.reset(handle);
}

void OwnedStream::Destroy::operator()(CUstream_st* handle) const noexcept {
  cudaStreamDestroy(handle);
}

}  // namespace tamis
