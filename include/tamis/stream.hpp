// CUDA streams, without CUDA's headers.
#pragma once

#include <memory>

#include "tamis/require_cpp20.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): what a cudaStream_t points to

namespace tamis {

/// A stream that someone else owns; by default, CUDA's default stream.
/// Converts from and to `cudaStream_t`.
class Stream {
 public:
  constexpr Stream() = default;
  constexpr Stream(CUstream_st* handle) : handle_(handle) {}
  constexpr operator CUstream_st*() const { return handle_; }

  /// Waits for all work on the stream. Throws CudaError if any of it failed.
  void synchronize() const;

 private:
  CUstream_st* handle_ = nullptr;
};

/// A new non-blocking stream on the current device. It must outlive the objects made on it.
class OwnedStream {
 public:
  /// Throws NoDeviceError.
  OwnedStream();

  Stream get() const { return handle_.get(); }
  operator Stream() const { return get(); }
  void synchronize() const { get().synchronize(); }

 private:
  struct Destroy {
    void operator()(CUstream_st* handle) const noexcept;
  };
  std::unique_ptr<CUstream_st, Destroy> handle_;
};

}  // namespace tamis
