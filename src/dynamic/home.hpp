// Where a long-lived object runs, and the order of its uses.
//
// Callers in other languages change streams from one call to the next, and destroy them at any
// time. So a GPU object allocates on a stream of its own, and remembers no other.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "src/dynamic/types.hpp"

namespace tamis::dynamic {

class Home {
 public:
  /// A GPU is the current device, with that allocator.
  explicit Home(Side side);
  ~Home();

  /// On a GPU, it has the object's own stream.
  Side side() const { return side_; }
  /// The same place, for work that is on the caller's stream.
  Side side_for(Stream caller) const;

  /// Calls `work`, which enqueues on `caller`, after every earlier use. One thread does so at a
  /// time. A graph that captures it is the caller's to keep apart from other uses.
  void run_on(Stream caller, const std::function<void()>& work);

  /// The same for work on the object's own stream, which runs as if it were on `caller`.
  void run_at_home(Stream caller, const std::function<void()>& work);

  /// Must come before the object's memory is freed.
  void retire() noexcept;

 private:
  struct Streams;
  std::unique_ptr<Streams> streams_;
  Side side_;
  std::recursive_mutex mutex_;
};

/// The stream of a GPU, which a CPU ignores.
inline Stream stream_of(Side side) {
  return std::holds_alternative<Gpu>(side) ? std::get<Gpu>(side).stream : Stream{};
}

}  // namespace tamis::dynamic
