// What a workspace holds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "src/runtime/current_device.hpp"
#include "src/runtime/graph.hpp"
#include "src/runtime/stream_mutex.hpp"
#include "tamis/spmv_gpu.hpp"

namespace tamis::detail {

/// The streams that read a plan's memory. The plan frees it in the order of its own stream, so that
/// must first wait for these. A workspace may go before its plan, and its stream with it.
class PlanReaders {
 public:
  explicit PlanReaders(Stream of_plan) : of_plan_(of_plan) {}

  void add(Stream stream) {
    const std::scoped_lock lock(mutex_);
    if (stream != of_plan_ || is_per_thread(stream)) streams_.push_back(stream);
  }

  // An error in these two is that of a device on which nothing runs any more.

  void remove(Stream stream) noexcept try {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find(streams_.begin(), streams_.end(), stream);
    if (found == streams_.end()) return;
    streams_.erase(found);
    const DeviceScope scope(device_);
    mark_end(stream);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }

  /// Enqueues the wait.
  void close() noexcept try {
    const std::scoped_lock lock(mutex_);
    const DeviceScope scope(device_);
    for (const Stream stream : std::exchange(streams_, {})) mark_end(stream);
    for (const Event& end : std::exchange(ends_, {})) end.hold_back(of_plan_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }

 private:
  void mark_end(Stream stream) {
    std::erase_if(ends_, [](const Event& end) { return end.has_passed(); });
    // Another thread's own stream is out of reach, but the default stream waits for it.
    ends_.emplace_back().record(is_per_thread(stream) ? Stream{} : stream);
  }

  Stream of_plan_;
  int device_ = current_device();
  std::mutex mutex_;
  std::vector<Stream> streams_;
  std::vector<Event> ends_;  ///< of the work of those that were removed
};

struct WorkspaceState {
  WorkspaceState(std::shared_ptr<PlanReaders> of_plan, Stream on)
      : readers(std::move(of_plan)), stream(on) {
    readers->add(stream);
  }
  ~WorkspaceState() { readers->remove(stream); }

  const std::shared_ptr<PlanReaders> readers;
  const Stream stream;
  Stream of_products = stream;
  DeviceBuffer<std::byte> strip_sums{};
  DeviceBuffer<std::byte> piece_sums{};
  DeviceBuffer<std::uint32_t> arrivals{};
  DeviceBuffer<std::byte> dot_parts{};
  DeviceBuffer<std::byte> copy_of_x{};  ///< row-major, or scaled by the column factors
  StreamMutex enqueueing{stream};

  std::size_t bytes() const {
    return strip_sums.size() + piece_sums.size() + arrivals.size_bytes() + dot_parts.size() +
           copy_of_x.size();
  }
};

}  // namespace tamis::detail
