// How iterations reach the processor, and how the host hears of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "kernels/solvers/progress.hpp"
#include "src/runtime/graph.hpp"
#include "src/runtime/mailbox.hpp"

namespace tamis::detail {

/// Reports go to two mailboxes in turn, so one can be read while the next batch writes the other.
template <class Where>
class Batches;

template <>
class Batches<Cpu> {
 public:
  static constexpr bool runs_ahead = false;

  explicit Batches(Cpu cpu) : cpu_(cpu) {}

  Cpu recorder() const { return cpu_; }
  static int batch_size(std::int64_t, bool) { return 1; }
  void replay(std::size_t, Graph::Recording, const auto& work) { work(cpu_); }
  void forget_graphs() {}

  Progress* mailbox(std::int64_t turn) { return &mailboxes_[turn % 2]; }
  void mark_posted(std::int64_t) {}
  void wait_for(std::int64_t) {}

 private:
  Cpu cpu_;
  std::array<Progress, 2> mailboxes_{};
};

template <>
class Batches<Gpu> {
 public:
  static constexpr bool runs_ahead = true;

  explicit Batches(Gpu gpu) : gpu_(gpu) {}

  /// Where graphs are recorded. The caller's stream won't do: the default one can't be captured,
  /// and a capture would swallow what other threads enqueue meanwhile.
  Gpu recorder() const { return {recording_stream_, gpu_.allocator}; }

  /// The products of a batch still run after the solve has ended. So a batch is only long enough to
  /// hide the cost of launching it.
  static int batch_size(std::int64_t rows, bool capturable) {
    constexpr std::int64_t enough_rows = 1 << 24;
    if (!capturable) return 2;
    return static_cast<int>(std::clamp<std::int64_t>(enough_rows / (rows + 1), 2, max_batch));
  }

  /// Enqueues `work`, which must be the same whenever `key` is. It is recorded on its second use,
  /// while the GPU is busy with the first, so a short solve never pays for a graph.
  void replay(std::size_t key, Graph::Recording how, const std::function<void(Gpu on)>& work) {
    if (key >= recordings_.size()) {
      recordings_.resize(key + 1);
      return work(gpu_);
    }
    std::optional<Graph>& graph = recordings_[key];
    if (!graph) graph.emplace(how, recording_stream_, [&] { work(recorder()); });
    graph->launch(gpu_.stream);
  }
  void forget_graphs() { recordings_.clear(); }

  Progress* mailbox(std::int64_t turn) { return &(*mailboxes_.get())[turn % 2]; }
  void mark_posted(std::int64_t turn) { posted_[turn % 2].record(gpu_.stream); }
  void wait_for(std::int64_t turn) { posted_[turn % 2].wait(); }

 private:
  Gpu gpu_;
  OwnedStream recording_stream_;
  std::vector<std::optional<Graph>> recordings_;
  Mailbox<std::array<Progress, 2>, Gpu> mailboxes_;
  std::array<Event, 2> posted_;
};

}  // namespace tamis::detail
