// What a workspace holds.
#pragma once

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

  void add(Stream stream);
  void remove(Stream stream) noexcept;
  /// Enqueues the wait.
  void close() noexcept;

 private:
  void mark_end(Stream stream);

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
