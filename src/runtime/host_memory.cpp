#include "src/runtime/host_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <memory>

#include "src/runtime/memory_limits.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
/// Below this, asking the system costs more than the allocation.
constexpr std::size_t large_bytes = 2 * huge_page_bytes;

}  // namespace

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

void require_host_memory(double bytes, std::string_view what) {
  if (bytes < large_bytes) return;
  static const MemoryLimits limits;
  if (const double available = limits.available_bytes(); bytes > available) {
    throw OutOfMemoryError(fmt::format("{} needs {} of host memory, but {} is available", what,
                                       format_bytes(bytes), format_bytes(available)));
  }
}

void throw_allocation_failed(double bytes) {
  throw OutOfMemoryError(fmt::format("can't allocate {} of host memory", format_bytes(bytes)));
}

void map_pages(void* block, std::size_t bytes) {
  if (bytes < large_bytes) return;
  auto* first = static_cast<char*>(std::align(huge_page_bytes, 1, block, bytes));
#ifdef MADV_HUGEPAGE
  madvise(first, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);  // A hint: it may fail.
#endif
  parallel_for(bytes, 4 * huge_page_bytes, [&](std::int64_t begin, std::int64_t end) {
    for (auto byte = begin; byte < end; byte += page_bytes) first[byte] = 0;
  });
}

}  // namespace tamis::detail
