#include "src/spmv/cpu/arena.hpp"

#include <algorithm>

namespace tamis::detail::cpu {
namespace {

constexpr std::size_t small_page = 4 << 10;

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

void* Arena::allocate_bytes(std::size_t bytes) {
  bytes = round_up(bytes, cache_line);
  if (bytes > free_bytes_) {
    const std::size_t wanted = std::max(bytes, std::min(used_bytes_, 8 * huge_page));
    free_bytes_ = round_up(wanted, wanted >= huge_page ? huge_page : small_page);
    next_ = chunks_.emplace_back(free_bytes_, Cpu{}).data();
  }
  void* memory = next_;
  next_ += bytes;
  free_bytes_ -= bytes;
  used_bytes_ += bytes;
  return memory;
}

}  // namespace tamis::detail::cpu
