// Copies between ordinary host memory and a GPU. CUDA moves such memory through a pinned buffer on
// one thread, which is several times slower than the bus. Here all threads fill or empty one pinned
// chunk while the other is on its way.
#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "src/runtime/graph.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{16} << 20;
constexpr std::int64_t bytes_a_task = 256 << 10;

std::mutex chunks_in_use;

/// One transfer's use of the chunks, for a thread that holds `chunks_in_use`.
class Relay {
 public:
  Relay(std::size_t bytes, Stream stream) : bytes_(bytes), stream_(stream) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  /// After an interruption, a chunk may still be on its way.
  ~Relay() {
    try {
      for (const Event& event : moved_) event.wait();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nothing runs on the device now
    }
  }

  void upload(const std::byte* from, std::byte* to) const {
    for (std::size_t at = 0; at < bytes_; at += chunk_bytes) {
      copy_on_host(from + at, chunk(at), at);
      enqueue(chunk(at), to + at, at);
    }
  }

  void download(const std::byte* from, std::byte* to) const {
    enqueue(from, chunk(0), 0);
    for (std::size_t at = 0; at < bytes_; at += chunk_bytes) {
      if (const auto next = at + chunk_bytes; next < bytes_)
        enqueue(from + next, chunk(next), next);
      copy_on_host(chunk(at), to + at, at);
    }
  }

 private:
  static std::size_t turn(std::size_t at) { return at / chunk_bytes % 2; }
  std::size_t size(std::size_t at) const { return std::min(chunk_bytes, bytes_ - at); }

  static std::byte* chunk(std::size_t at) {
    // Never destroyed, as CUDA may end before it would.
    static auto* const chunks = new PinnedBuffer<std::byte>(2 * chunk_bytes);
    return chunks->data() + turn(at) * chunk_bytes;
  }

  void enqueue(const std::byte* from, std::byte* to, std::size_t at) const {
    copy_bytes(from, size(at), to, size(at), stream_);
    moved_[turn(at)].record(stream_);
  }

  void copy_on_host(const std::byte* from, std::byte* to, std::size_t at) const {
    moved_[turn(at)].wait();
    parallel_for(static_cast<std::int64_t>(size(at)), bytes_a_task,
                 [&](std::int64_t begin, std::int64_t end) {
                   std::memcpy(to + begin, from + begin, end - begin);
                 });
  }

  std::size_t bytes_;
  Stream stream_;
  std::array<Event, 2> moved_{};
};

void transfer(decltype(&Relay::upload) relay, const void* host, const void* from, std::size_t bytes,
              void* to, Stream stream) {
  // A thread never waits for the chunks, since their holder may be waiting for its work.
  std::unique_lock lock(chunks_in_use, std::defer_lock);
  if (bytes >= chunk_bytes && thread_count() > 1 && is_pageable(host) && lock.try_lock()) {
    (Relay(bytes, stream).*relay)(static_cast<const std::byte*>(from), static_cast<std::byte*>(to));
  } else {
    copy_bytes(from, bytes, to, bytes, stream);
  }
  stream.synchronize();
}

}  // namespace

void upload(const void* from, std::size_t bytes, void* to, Stream stream) {
  transfer(&Relay::upload, from, from, bytes, to, stream);
}

void download(const void* from, std::size_t bytes, void* to, Stream stream) {
  transfer(&Relay::download, to, from, bytes, to, stream);
}

}  // namespace tamis::detail
