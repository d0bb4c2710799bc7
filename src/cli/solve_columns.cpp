#include "src/cli/solve_columns.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <csignal>

#include "src/cli/console.hpp"
#include "src/runtime/text.hpp"

namespace tamis::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> interrupted;

}  // namespace

void cancel_solve_on(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;  // Ctrl-C isn't meant for a shell's background job.
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

std::vector<AutomaticResult> solve_columns(
    std::int64_t columns, SolveOptions options, bool speaks,
    const std::function<AutomaticResult(std::int64_t, const SolveOptions&)>& solve) {
  std::vector<AutomaticResult> results;
  std::stop_source stop;
  options.stop = stop.get_token();
  options.on_progress = [&, shown = Clock::time_point{}](std::int64_t iterations,
                                                         double residual) mutable {
    if (interrupted) stop.request_stop();
    if (!speaks || Clock::now() - shown < std::chrono::milliseconds(100)) return;
    shown = Clock::now();
    const std::string column = columns > 1 ? fmt::format("column {}, ", results.size() + 1) : "";
    show_progress(fmt::format("{}iteration {}, residual {:.2e}", column, text::grouped(iterations),
                              residual));
  };
  cancel_solve_on(SIGINT);
  while (std::ssize(results) < columns &&
         (results.empty() || results.back().status != SolveStatus::cancelled)) {
    results.push_back(solve(std::ssize(results), options));
  }
  return results;
}

}  // namespace tamis::cli
