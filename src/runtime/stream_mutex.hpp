// Scratch memory is safe to share only where one stream puts its uses in order.
#pragma once

#include <cstdint>
#include <mutex>
#include <thread>

#include "tamis/error.hpp"
#include "tamis/stream.hpp"

namespace tamis::detail {

/// `cudaStreamPerThread` is one handle, but another stream in each thread.
inline bool is_per_thread(Stream stream) {
  return reinterpret_cast<std::uintptr_t>(static_cast<CUstream_st*>(stream)) == 2;
}

inline void require_same_stream(Stream stream, std::thread::id maker) {
  if (is_per_thread(stream) && maker != std::this_thread::get_id()) {
    throw ArgumentError(
        "cudaStreamPerThread is another stream in this thread, which needs scratch of its own");
  }
}

/// Keeps one call's launches together in the stream.
class StreamMutex {
 public:
  explicit StreamMutex(Stream stream) : stream_(stream) {}

  void lock() {
    require_same_stream(stream_, maker_);
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  Stream stream_;
  std::thread::id maker_ = std::this_thread::get_id();
  std::mutex mutex_;
};

}  // namespace tamis::detail
