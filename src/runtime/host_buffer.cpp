#include "src/runtime/host_buffer.hpp"

#include <sys/mman.h>

#include "src/runtime/host_memory.hpp"

namespace tamis::detail {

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

}  // namespace tamis::detail
