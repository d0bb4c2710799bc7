// A little memory that kernels write and the host reads.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "tamis/where.hpp"

namespace tamis::detail {

inline constexpr std::size_t pinned_slot_bytes = 8192;

/// Slots are reused, as pinning memory takes longer than a small solve, and unpinning it waits for
/// the whole device.
void* take_pinned_slot();
struct ReturnPinnedSlot {
  void operator()(void* slot) const noexcept;
};

/// Its owner waits for the kernels that write it, before reading it and before destroying it.
template <class T, class Where>
class Mailbox {
 public:
  T* get() { return &content_; }

 private:
  T content_{};
};

template <class T>
class Mailbox<T, Gpu> {
  static_assert(sizeof(T) <= pinned_slot_bytes && std::is_trivially_copyable_v<T>);

 public:
  T* get() { return static_cast<T*>(slot_.get()); }

 private:
  std::unique_ptr<void, ReturnPinnedSlot> slot_{take_pinned_slot()};
};

}  // namespace tamis::detail
