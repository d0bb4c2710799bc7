#include "src/runtime/host_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <memory>

#include "src/runtime/host_buffer.hpp"
#include "src/runtime/memory_limits.hpp"
#include "src/runtime/text.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

constexpr std::size_t page_bytes = 4096;
/// Below this, asking the system costs more than the allocation.
constexpr std::size_t large_bytes = 2 * huge_page;

}  // namespace

void require_host_memory(double bytes, std::string_view what) {
  if (bytes < large_bytes) return;
  static const MemoryLimits limits;
  if (const double available = limits.available_bytes(); bytes > available) {
    throw OutOfMemoryError(fmt::format("{} needs {} of host memory, but {} is available", what,
                                       text::data_size(bytes), text::data_size(available)));
  }
}

void throw_allocation_failed(double bytes) {
  throw OutOfMemoryError(fmt::format("can't allocate {} of host memory", text::data_size(bytes)));
}

void* allocate_on_host(std::size_t count, std::size_t element_bytes) {
  if (count == 0) return nullptr;
  const double wanted = static_cast<double>(count) * static_cast<double>(element_bytes);
  require_host_memory(wanted, "an array");
  const std::size_t unit = wanted >= huge_page ? huge_page : cache_line;
  const std::size_t bytes = (count * element_bytes + unit - 1) / unit * unit;
  void* memory = std::aligned_alloc(unit, bytes);
  if (memory == nullptr) throw_allocation_failed(wanted);
  if (unit == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);  // only a hint, so it may fail
  return memory;
}

void map_pages(void* block, std::size_t bytes) {
  if (bytes < large_bytes) return;
  auto* first = static_cast<char*>(std::align(huge_page, 1, block, bytes));
  madvise(first, bytes - bytes % huge_page, MADV_HUGEPAGE);  // A hint: it may fail.
  parallel_for(bytes, 4 * huge_page, [&](std::int64_t begin, std::int64_t end) {
    for (auto byte = begin; byte < end; byte += page_bytes) first[byte] = 0;
  });
}

}  // namespace tamis::detail
