// Scratch memory that calls on any streams share.
#pragma once

#include <mutex>

#include "src/runtime/graph.hpp"

namespace tamis::detail {

class Turns {
 public:
  /// What `enqueue` puts on the stream runs after the work of all earlier turns. A graph that
  /// captures it is the caller's to keep apart from those.
  void take(Stream stream, const auto& enqueue) {
    const std::scoped_lock lock(mutex_);
    if (is_capturing(stream)) return enqueue();
    last_.hold_back(stream);
    enqueue();
    last_.record(stream);
  }

 private:
  std::mutex mutex_;
  Event last_{};
};

}  // namespace tamis::detail
