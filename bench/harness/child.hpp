// Runs a function in a child process, and hears from it through a pipe.
#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <string>
#include <string_view>

namespace tamis::bench {

using Clock = std::chrono::steady_clock;

/// Ctrl-C, a closed terminal, and a batch system's notice.
inline constexpr int stop_signals[] = {SIGINT, SIGHUP, SIGTERM};

/// Takes one line of text, with its newline.
using LineSink = std::function<void(std::string_view)>;

/// Gives `receive` each line that `child` sends, as it comes, and kills it at the deadline. Returns
/// why the child failed (what it threw, or the signal that ended it), or nothing. Throws Error if
/// it can't be started.
std::string run_in_child(const std::function<void(const LineSink& send)>& child,
                         const LineSink& receive,
                         Clock::time_point deadline = Clock::time_point::max());

}  // namespace tamis::bench
