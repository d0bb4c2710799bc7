// The host's part in a cycle: sending iterations in batches, and following their reports.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "kernels/solvers/iteration.hpp"
#include "src/solvers/batches.hpp"
#include "tamis/solvers.hpp"

namespace tamis::detail {

/// Passes on what a cycle reports, in the caller's terms.
class ProgressLog {
 public:
  ProgressLog(const SolveOptions& options, SolveResult& result, double to_relative)
      : options_(options), result_(result), to_relative_(to_relative) {}

  template <class Report>
  void note(const Report& report) {
    while (noted_ < report.iterations) {
      const double residual = to_relative_ * report.recent[noted_++ % std::ssize(report.recent)];
      result_.estimated_residual = residual;
      ++result_.iterations;
      highest_ = std::max(highest_, residual);
      if (options_.keep_history) result_.history.push_back(residual);
      if (options_.on_progress) options_.on_progress(result_.iterations, residual);
    }
  }

  double highest_residual() const { return highest_; }

 private:
  const SolveOptions& options_;
  SolveResult& result_;
  double to_relative_;
  double highest_ = result_.residual;
  std::int64_t noted_ = 0;
};

template <Scalar T, class Where>
class CycleRunner {
 public:
  CycleRunner(Iteration<T, Where>& method, Batches<Where>& batches)
      : method_(method), batches_(batches) {}

  /// Iterates until the passes halt, or the caller cancels. A GPU is kept one batch ahead of the
  /// host, unless the last one's rate says that the next will be enough. That depends on no timing,
  /// so all processes send the same batches. With `after_step`, iterations are sent one at a time.
  CycleState run(CycleState last, ProgressLog& log, const SolveOptions& options,
                 const std::function<void()>& after_step = {}) {
    if (persistent_) return run_persistent(last, log, options, after_step);
    const int size = after_step ? 1 : batch_size_;
    std::int64_t most = ceil_div(last.max_iterations, size);
    bool run_ahead = false;
    for (std::int64_t sent = 0, heard = 0; last.running() && heard < most; ++heard) {
      for (; sent < std::min(heard + (run_ahead ? 2 : 1), most); ++sent)
        send(sent, size, options.use_graphs && !after_step);
      batches_.wait_for(heard);
      const Progress now = *batches_.mailbox(heard);
      log.note(now);
      if (after_step && now.iterations > last.iterations) after_step();
      if (is_cancelled(options.stop)) most = sent;
      run_ahead = Batches<Where>::runs_ahead && !after_step &&
                  now.residual * (now.residual / last.residual) > now.aim;
      last = now;
    }
    return last;
  }

  /// Since `begin_solve`. Processes must agree, which takes a reduction, so they ask only at times.
  bool was_cancelled() const { return cancelled_; }
  void begin_solve() {
    cancelled_ = false;
    reports_ = 0;
  }

 private:
  /// If the solve can be cancelled, a launch ends each time that the iterations have doubled.
  CycleState run_persistent(CycleState last, ProgressLog& log, const SolveOptions& options,
                            const std::function<void()>& after_step) {
    constexpr std::int64_t fewest = std::int64_t{2} * max_batch;
    constexpr std::int64_t most = PersistentReport::most_steps;
    do {
      const std::int64_t steps =
          options.stop.stop_possible() ? std::clamp(last.iterations, fewest, most) : most;
      const PersistentReport& now = persistent_(after_step ? 1 : steps);
      log.note(now);
      if (after_step && now.iterations > last.iterations) after_step();
      last = now;
    } while (!is_cancelled(options.stop) && last.running());
    return last;
  }

  bool is_cancelled(const std::stop_token& stop) {
    constexpr int reports_a_vote = 16;
    auto& space = method_.space;
    // The first report has one too, or a series of short solves could never be cancelled.
    ++reports_;
    const bool has_vote = reports_ == 1 || reports_ % reports_a_vote == 0;
    if (stop.stop_possible() && (has_vote || !space.is_distributed())) {
      cancelled_ = space.any(stop.stop_requested());
    }
    return cancelled_;
  }

  void send(std::int64_t batch, int size, bool use_graphs) {
    const auto length = method_.cycle_length();
    const int first = length ? static_cast<int>(batch) * size : 0;
    const int end = length ? std::min(first + size, *length) : size;
    const auto steps = [this, first, end](Where on) {
      method_.space.redirect(on, [&] {
        for (int j = first; j < end; ++j) method_.step(j);
      });
    };
    if (capturable_ && use_graphs) {
      batches_.replay(length ? batch : 0, recording_, steps);
    } else {
      steps(method_.space.on());
    }
    method_.publish(batches_.mailbox(batch));
    batches_.mark_posted(batch);
  }

  bool holds_of_both_operators(auto property) const {
    return property(method_.space.matrix()) && (method_.m.is_fused() || property(method_.m));
  }

  Iteration<T, Where>& method_;
  Batches<Where>& batches_;
  bool capturable_ =
      holds_of_both_operators([](const Operator<T, Where>& op) { return op.capturable; });
  Graph::Recording recording_ = holds_of_both_operators(OwnLaunches<T, Where>::are_all_of)
                                    ? Graph::Recording::by_nodes
                                    : Graph::Recording::by_capture;
  int batch_size_ = Batches<Where>::batch_size(method_.space.total_size(), capturable_);
  PersistentSteps persistent_ = method_.m.is_fused() ? method_.persistent_steps() : nullptr;
  bool cancelled_ = false;
  std::int64_t reports_ = 0;
};

}  // namespace tamis::detail
