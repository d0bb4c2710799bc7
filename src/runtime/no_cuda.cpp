// The runtime of a build without CUDA: whatever needs a device throws NoDeviceError.
#include "src/runtime/no_cuda.hpp"

#include "src/runtime/current_device.hpp"
#include "src/runtime/graph.hpp"
#include "tamis/buffer.hpp"
#include "tamis/device.hpp"

namespace tamis {

using detail::throw_no_cuda;

std::optional<std::string> why_no_gpu() { return detail::built_without_cuda; }
const DeviceInfo& device_info() { throw_no_cuda(); }

void Stream::synchronize() const { throw_no_cuda(); }
OwnedStream::OwnedStream() { throw_no_cuda(); }
void OwnedStream::Destroy::operator()(CUstream_st*) const noexcept {}

DeviceAllocator& default_device_allocator() {
  static struct : DeviceAllocator {
    void* allocate(std::size_t, Stream) override { throw_no_cuda(); }
    void deallocate(void*, std::size_t, Stream) noexcept override {}
  } allocator;
  return allocator;
}

namespace detail {

int current_device() { throw_no_cuda(); }
int select_device(int) { throw_no_cuda(); }
DeviceScope::DeviceScope(int device) noexcept : restore_(device) {}
DeviceScope::~DeviceScope() { restore_ = -1; }
DeviceMemory allocate_on_device(std::size_t, std::size_t, Gpu) { throw_no_cuda(); }
PinnedMemory allocate_pinned(std::size_t, std::size_t) { throw_no_cuda(); }
void FreeOnDevice::operator()(void*) const noexcept {}
void FreePinned::operator()(void*) const noexcept {}
void copy_bytes(const void*, std::size_t, void*, std::size_t, Stream) { throw_no_cuda(); }
void zero_bytes(void*, std::size_t, Stream) { throw_no_cuda(); }
bool is_pageable(const void*) { throw_no_cuda(); }

Event::Event() { throw_no_cuda(); }
void Event::record(Stream) const { throw_no_cuda(); }
void Event::wait() const { throw_no_cuda(); }
bool Event::has_passed() const { throw_no_cuda(); }
void Event::hold_back(Stream) const { throw_no_cuda(); }
void Event::Destroy::operator()(CUevent_st*) const noexcept {}
bool is_capturing(Stream) { throw_no_cuda(); }
Graph::Graph(Recording, Stream, const std::function<void()>&) { throw_no_cuda(); }
void Graph::launch(Stream) const { throw_no_cuda(); }
void Graph::Destroy::operator()(CUgraphExec_st*) const noexcept {}

}  // namespace detail
}  // namespace tamis
