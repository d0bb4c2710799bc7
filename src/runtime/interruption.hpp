// How an interpreter stops a long call, such as reading a file or factoring a matrix.
#pragma once

#include <chrono>

namespace tamis::detail {

/// While it lives, this thread's long work calls `check` about ten times a second. Whatever that
/// throws ends the work, as a lack of memory would.
class InterruptionScope {
 public:
  explicit InterruptionScope(void (*check)());
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();

 private:
  friend void allow_interruption();

  void (*check_)();
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  InterruptionScope* outer_;
};

/// Every `share_out` begins with this, so only a long serial loop needs to call it.
void allow_interruption();

}  // namespace tamis::detail
