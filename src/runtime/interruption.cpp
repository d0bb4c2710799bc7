#include "src/runtime/interruption.hpp"

#include <omp.h>

#include <utility>

namespace tamis::detail {
namespace {

thread_local InterruptionScope* innermost = nullptr;

}  // namespace

InterruptionScope::InterruptionScope(void (*check)())
    : check_(check), outer_(std::exchange(innermost, this)) {}

InterruptionScope::~InterruptionScope() { innermost = outer_; }

void allow_interruption() {
  InterruptionScope* scope = innermost;
  if (scope == nullptr) return;
  // Seldom, as taking Python's lock from a busy thread costs 5 ms.
  const auto now = std::chrono::steady_clock::now();
  if (now - scope->last_ < std::chrono::milliseconds(100) || omp_get_level() > 0) return;
  scope->last_ = now;
  scope->check_();
}

}  // namespace tamis::detail
