#include "src/dynamic/home.hpp"

#include <utility>

#include "src/runtime/current_device.hpp"
#include "src/runtime/graph.hpp"

namespace tamis::dynamic {
namespace {

/// What was enqueued before an exception must be put in order too.
void run_then(const std::function<void()>& work, auto finish) {
  try {
    work();
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

}  // namespace

struct Home::Streams {
  int device = detail::current_device();
  OwnedStream own{};
  detail::Event last_use{};
  detail::Event handover{};
  /// The default stream is never destroyed, so its uses need no event until another stream's comes.
  bool last_was_on_default = false;

  void follow_last_use(Stream next) {
    if (std::exchange(last_was_on_default, false)) last_use.record(Stream{});
    last_use.hold_back(next);
  }
  void hand_over(Stream from, Stream to) const {
    handover.record(from);
    handover.hold_back(to);
  }
};

Home::Home(Side side) : side_(side) {
  if (auto* gpu = std::get_if<Gpu>(&side_)) {
    streams_ = std::make_unique<Streams>();
    gpu->stream = streams_->own;
  }
}

Home::~Home() = default;

Side Home::side_for(Stream caller) const {
  return streams_ ? Gpu{caller, std::get<Gpu>(side_).allocator} : side_;
}

void Home::run_on(Stream caller, const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  if (!streams_) return work();
  const detail::DeviceScope scope(streams_->device);
  if (caller == Stream{}) {
    if (!streams_->last_was_on_default) streams_->follow_last_use(caller);
    return run_then(work, [&] { streams_->last_was_on_default = true; });
  }
  if (detail::is_capturing(caller)) return work();
  streams_->follow_last_use(caller);
  run_then(work, [&] { streams_->last_use.record(caller); });
}

void Home::run_at_home(Stream caller, const std::function<void()>& work) {
  run_on(caller, [&] {
    if (!streams_) return work();
    streams_->hand_over(caller, streams_->own);
    run_then(work, [&] { streams_->hand_over(streams_->own, caller); });
  });
}

void Home::retire() noexcept try {
  if (!streams_) return;
  const detail::DeviceScope scope(streams_->device);
  streams_->follow_last_use(streams_->own);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nothing runs on the device now
}

}  // namespace tamis::dynamic
