// What kernels need of the rest of the library, for a device of two multiprocessors whose memory is
// the host's. These definitions take the place of the library's own at link time.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <numeric>
#include <span>
#include <utility>

#include "kernels/backend/algorithms.hpp"
#include "src/runtime/cuda.hpp"
#include "src/runtime/graph.hpp"
#include "tamis/device.hpp"
#include "tests/emulator/block.hpp"

/// Holds the launches that were made while it was recorded, with the arguments that they had then.
struct CUgraphExec_st {  // NOLINT(readability-identifier-naming)
  std::vector<std::function<void()>> launches;
};

namespace tamis {

std::optional<std::string> why_no_gpu() { return std::nullopt; }

const DeviceInfo& device_info() {
  static DeviceInfo info{
      .name = "emulator", .multiprocessors = 2, .shared_bytes_per_block = 227 << 10};
  return info;
}

void Stream::synchronize() const {}
OwnedStream::OwnedStream() = default;
void OwnedStream::Destroy::operator()(CUstream_st*) const noexcept {}

DeviceAllocator& default_device_allocator() {
  static struct : DeviceAllocator {
    void* allocate(std::size_t bytes, Stream) override {
      return std::memset(operator new(bytes, std::align_val_t{256}), 0xff, bytes);
    }
    void deallocate(void* memory, std::size_t, Stream) noexcept override {
      operator delete(memory, std::align_val_t{256});
    }
  } allocator;
  return allocator;
}

namespace detail {

void check(cudaError_t, const char*) {}

static thread_local int current = 0;  // Any number is this one device.
int current_device() { return current; }
int select_device(int turn) { return current = turn; }
DeviceScope::DeviceScope(int device) noexcept : restore_(std::exchange(current, device)) {}
DeviceScope::~DeviceScope() { current = restore_; }

DeviceMemory allocate_on_device(std::size_t count, std::size_t element_bytes, Gpu gpu) {
  const FreeOnDevice free{gpu.allocator, gpu.stream, count * element_bytes};
  return {count == 0 ? nullptr : gpu.allocator->allocate(free.bytes, gpu.stream), free};
}
void FreeOnDevice::operator()(void* memory) const noexcept {
  allocator->deallocate(memory, bytes, stream);
}
void copy_bytes(const void* from, std::size_t bytes, void* to, std::size_t, Stream) {
  std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
}
void zero_bytes(void* memory, std::size_t bytes, Stream) {
  std::fill_n(static_cast<std::byte*>(memory), bytes, std::byte{0});
}

bool is_pageable(const void*) { return true; }

PinnedMemory allocate_pinned(std::size_t count, std::size_t element_bytes) {
  return PinnedMemory(std::malloc(count * element_bytes));
}
void FreePinned::operator()(void* memory) const noexcept { std::free(memory); }

Event::Event() = default;
void Event::record(Stream) const {}
void Event::wait() const {}
bool Event::has_passed() const { return true; }
void Event::hold_back(Stream) const {}
void Event::Destroy::operator()(CUevent_st*) const noexcept {}
bool is_capturing(Stream) { return emulator::recording != nullptr; }

Graph::Graph(Recording, Stream, const std::function<void()>& work) : handle_(new CUgraphExec_st) {
  emulator::recording = &handle_->launches;
  work();
  emulator::recording = nullptr;
}
bool Graph::wants_nodes() { return false; }
void Graph::add_node(const void*, Launch, void**) { std::abort(); }
void Graph::launch(Stream) const {
  for (const auto& launch : handle_->launches) launch();
}
void Graph::Destroy::operator()(CUgraphExec_st* handle) const noexcept { delete handle; }

template <class Count>
Count counts_to_offsets(DeviceBuffer<Count>& counts, Gpu) {
  const std::span all(counts.data(), counts.size());
  std::exclusive_scan(all.begin(), all.end(), all.begin(), Count{0});
  return all.back();
}

template <class Origin, class Key>
DeviceBuffer<Origin> sort_keys(DeviceBuffer<Key>& keys, int begin_bit, int end_bit, Gpu gpu) {
  HostBuffer<Key> on_host(keys.size(), Cpu{});
  copy(keys, on_host, gpu.stream);
  const auto origins = sort_keys<Origin>(on_host, begin_bit, end_bit, Cpu{1});
  copy(on_host, keys, gpu.stream);
  return to_device(origins.span(), gpu);
}

TAMIS_INSTANTIATE_ALGORITHMS(DeviceBuffer, Gpu)

}  // namespace detail
}  // namespace tamis
