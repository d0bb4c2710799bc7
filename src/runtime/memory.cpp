// The only file that calls CUDA's allocators.
#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <map>
#include <mutex>
#include <set>

#include "src/runtime/cuda.hpp"
#include "tamis/buffer.hpp"
#include "tamis/device.hpp"

namespace tamis {
namespace {

using detail::check;

std::size_t checked_bytes(std::size_t count, std::size_t element_bytes) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / element_bytes) {
    throw OutOfMemoryError(
        fmt::format("could not allocate {} elements of {} bytes", count, element_bytes));
  }
  return count * element_bytes;
}

// Pools of our own, because CUDA's default pool unmaps its memory at every synchronisation, and its
// settings are the application's to change. A card with no pools gets plain allocations, which wait
// for the device when they are freed.
class PoolAllocator final : public DeviceAllocator {
 public:
  void* allocate(std::size_t bytes, Stream stream) override {
    const bool pooled = device_info().has_memory_pools;
    void* memory = nullptr;
    const cudaError_t status = pooled ? cudaMallocFromPoolAsync(&memory, bytes, pool(), stream)
                                      : cudaMalloc(&memory, bytes);
    if (status != cudaSuccess) {
      check(status, fmt::format("allocate {} bytes on the GPU", bytes).c_str());
    }
    const std::scoped_lock lock(mutex_);
    if (!pooled) plain_.insert(memory);
    return memory;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, Stream stream) noexcept override {
    std::unique_lock lock(mutex_);
    const bool pooled = plain_.erase(memory) == 0;
    lock.unlock();
    pooled ? cudaFreeAsync(memory, stream) : cudaFree(memory);
  }

 private:
  cudaMemPool_t pool() {
    const int device = detail::current_device();
    const std::scoped_lock lock(mutex_);
    cudaMemPool_t& pool = pools_[device];
    if (pool == nullptr) {
      cudaMemPoolProps properties{};
      properties.allocType = cudaMemAllocationTypePinned;
      properties.location = {cudaMemLocationTypeDevice, device};
      check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
      std::uint64_t kept_bytes = device_info().memory_bytes / 8;
      check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
            "configure a memory pool");
    }
    return pool;
  }

  std::mutex mutex_;
  std::map<int, cudaMemPool_t> pools_;
  std::set<void*> plain_;
};

}  // namespace

DeviceAllocator& default_device_allocator() {
  // Never destroyed: buffers with static lifetime may be freed after it would be.
  static auto* const allocator = new PoolAllocator;
  return *allocator;
}

namespace detail {

DeviceMemory allocate_on_device(std::size_t count, std::size_t element_bytes, Gpu gpu) {
  const FreeOnDevice free{gpu.allocator, gpu.stream, checked_bytes(count, element_bytes),
                          current_device()};
  const IgnoreOtherCaptures scope;
  return {count == 0 ? nullptr : gpu.allocator->allocate(free.bytes, gpu.stream), free};
}

void FreeOnDevice::operator()(void* memory) const noexcept {
  const DeviceScope scope(device);
  const IgnoreOtherCaptures relaxed;
  allocator->deallocate(memory, bytes, stream);
}

PinnedMemory allocate_pinned(std::size_t count, std::size_t element_bytes) {
  const IgnoreOtherCaptures scope;
  void* memory = nullptr;
  check(cudaMallocHost(&memory, checked_bytes(count, element_bytes)), "allocate pinned memory");
  return PinnedMemory(memory);
}

void FreePinned::operator()(void* memory) const noexcept {
  const IgnoreOtherCaptures scope;
  cudaFreeHost(memory);
}

void copy_bytes(const void* from, std::size_t from_bytes, void* to, std::size_t to_bytes,
                Stream stream) {
  if (from_bytes != to_bytes) {
    throw ArgumentError(fmt::format("can't copy {} bytes into {}", from_bytes, to_bytes));
  }
  if (to_bytes > 0) check(cudaMemcpyAsync(to, from, to_bytes, cudaMemcpyDefault, stream), "copy");
}

void zero_bytes(void* memory, std::size_t bytes, Stream stream) {
  if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, stream), "clear device memory");
}

bool is_pageable(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "ask about an array");
  return attributes.type == cudaMemoryTypeUnregistered;
}

}  // namespace detail
}  // namespace tamis
