#include "src/runtime/mailbox.hpp"

#include <mutex>
#include <vector>

#include "tamis/buffer.hpp"

namespace tamis::detail {
namespace {

struct Slots {
  std::mutex mutex;
  std::vector<PinnedBuffer<std::byte>> pages;
  std::vector<void*> free;  ///< with room for all, so that returning one can't fail
};

// Never destroyed: solvers with static lifetime may end after it would.
Slots& slots() {
  static auto* const all = new Slots;
  return *all;
}

}  // namespace

void* take_pinned_slot() {
  constexpr std::size_t slots_a_page = 16;
  auto& [mutex, pages, free] = slots();
  const std::scoped_lock lock(mutex);
  if (free.empty()) {
    free.reserve((pages.size() + 1) * slots_a_page);
    std::byte* page = pages.emplace_back(slots_a_page * pinned_slot_bytes).data();
    for (std::size_t i = 0; i < slots_a_page; ++i) free.push_back(page + i * pinned_slot_bytes);
  }
  void* slot = free.back();
  free.pop_back();
  return slot;
}

void ReturnPinnedSlot::operator()(void* slot) const noexcept {
  const std::scoped_lock lock(slots().mutex);
  slots().free.push_back(slot);
}

}  // namespace tamis::detail
