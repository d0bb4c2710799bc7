// CUDA's events and graphs, without its headers.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "tamis/stream.hpp"

struct CUevent_st;      // NOLINT(readability-identifier-naming)
struct CUgraphExec_st;  // NOLINT(readability-identifier-naming)

namespace tamis::detail {

/// A place in a stream that the host, or another stream, can wait for.
class Event {
 public:
  Event();
  void record(Stream stream) const;
  void wait() const;
  bool has_passed() const;
  /// Makes the later work of `stream` wait.
  void hold_back(Stream stream) const;

 private:
  struct Destroy {
    void operator()(CUevent_st* handle) const noexcept;
  };
  std::unique_ptr<CUevent_st, Destroy> handle_;
};

/// Whether a graph is recording what is enqueued on the stream.
bool is_capturing(Stream stream);

struct Launch {
  unsigned blocks = 0;
  unsigned threads = 0;
  std::size_t shared_bytes = 0;
  /// Start while the kernel before is still finishing. Only where `prepare_kernel` allows it, and
  /// for a kernel that calls `await_previous_kernel`.
  bool early = false;
};

/// Work that is recorded once, and then launched on any stream.
class Graph {
 public:
  enum class Recording {
    /// Takes any work, but CUDA crashes if another thread synchronises the device meanwhile.
    by_capture,
    /// Takes only Tamis's own launches, a node for each, and no other thread can disturb it.
    by_nodes,
  };

  /// Records what `work` enqueues on `stream`, which nothing else may be using. Runs none of it.
  Graph(Recording how, Stream stream, const std::function<void()>& work);
  void launch(Stream stream) const;

  /// Whether this thread is recording by nodes, so that a launch must call `add_node` instead.
  static bool wants_nodes();
  static void add_node(const void* kernel, Launch shape, void** arguments);

 private:
  struct Destroy {
    void operator()(CUgraphExec_st* handle) const noexcept;
  };
  std::unique_ptr<CUgraphExec_st, Destroy> handle_;
};

}  // namespace tamis::detail
