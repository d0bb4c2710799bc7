// What kernels need of the rest of the library, for a device of two multiprocessors whose memory is
// the host's. These definitions take the place of the library's own at link time.
#include "tamis/device.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <numeric>
#include <span>
#include <utility>

#include "kernels/common/algorithms.hpp"
#include "kernels/vector/scale.hpp"
#include "src/runtime/cuda.hpp"
#include "src/runtime/instantiate.hpp"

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

std::uint32_t counts_to_offsets(DeviceBuffer<std::uint32_t>& counts, Gpu) {
  const std::span all(counts.data(), counts.size());
  std::exclusive_scan(all.begin(), all.end(), all.begin(), 0U);
  return all.back();
}

DeviceBuffer<std::uint32_t> sort_keys(DeviceBuffer<std::uint64_t>& keys, int begin_bit, int end_bit,
                                      Gpu gpu) {
  const std::vector<std::uint64_t> before = to_host(keys, gpu.stream);
  std::vector<std::uint32_t> origins(before.size());
  std::iota(origins.begin(), origins.end(), 0U);
  std::ranges::sort(origins, {}, [&](std::uint32_t i) {
    return std::pair(before[i] >> begin_bit << (64 - end_bit + begin_bit), i);
  });
  std::ranges::transform(origins, keys.data(), [&](std::uint32_t i) { return before[i]; });
  return to_device(origins, gpu);
}

template <Scalar T>
void scale(T factor, DeviceSpan<T> y, Stream) {
  for (T& element : std::span(y.data(), y.size())) element = factor == T{} ? T{} : factor * element;
}
#define TAMIS_INSTANTIATE(T) template void scale(T, DeviceSpan<T>, Stream);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace detail
}  // namespace tamis
