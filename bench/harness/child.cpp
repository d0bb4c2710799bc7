#include "bench/harness/child.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>

#include "src/runtime/write_all.hpp"
#include "tamis/error.hpp"

namespace tamis::bench {
namespace {

constexpr int threw = 101;  // The exit status that says: after the last line comes a message.

// It leaves by _exit: the buffers and destructors that it inherited are its parent's to run.
[[noreturn]] void be_child(const std::function<void(const LineSink&)>& child, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A request to stop is the parent's to heed. Dying of it first would be recorded as a failure.
  for (const int request : stop_signals) std::signal(request, SIG_IGN);
  const auto fail = [&](std::string message) {
    for (char& c : message) c = c == '\n' ? ' ' : c;
    detail::write_all(pipe, message);
    _exit(threw);
  };
  try {
    child([&](std::string_view line) {
      if (!detail::write_all(pipe, line)) _exit(1);
    });
  } catch (const std::bad_alloc&) {
    fail("the host is out of memory");
  } catch (const std::exception& error) {
    fail(error.what());
  } catch (...) {
    fail("an exception of unknown type");
  }
  _exit(0);
}

bool readable_before(int pipe, Clock::time_point deadline) {
  for (pollfd watched{pipe, POLLIN, 0}; Clock::now() < deadline;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (poll(&watched, 1, std::clamp<std::int64_t>(left.count(), 0, 60'000)) > 0) return true;
  }
  return false;
}

/// Returns what came after the last whole line.
std::string read_lines(pid_t child, int pipe, const LineSink& receive, Clock::time_point deadline) {
  std::string pending;
  char chunk[4096];
  while (true) {
    if (!readable_before(pipe, deadline)) kill(child, SIGKILL);
    const ssize_t size = TEMP_FAILURE_RETRY(read(pipe, chunk, sizeof chunk));
    if (size <= 0) return pending;
    pending.append(chunk, size);
    for (auto end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
      receive(std::string_view(pending).substr(0, end + 1));
      pending.erase(0, end + 1);
    }
  }
}

}  // namespace

std::string run_in_child(const std::function<void(const LineSink& send)>& child,
                         const LineSink& receive, Clock::time_point deadline) {
  std::fflush(nullptr);
  int ends[2];
  const pid_t pid = pipe(ends) == 0 ? fork() : -1;
  if (pid < 0) throw Error(fmt::format("could not start a process: {}", std::strerror(errno)));
  if (pid == 0) {
    close(ends[0]);
    be_child(child, ends[1]);
  }
  close(ends[1]);
  std::string message = read_lines(pid, ends[0], receive, deadline);
  close(ends[0]);

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  if (WIFSIGNALED(status)) {
    return fmt::format("the process died: {}{}", strsignal(WTERMSIG(status)),
                       WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
  }
  if (WEXITSTATUS(status) == 0) return "";
  if (WEXITSTATUS(status) == threw && !message.empty()) return message;
  return fmt::format("the process exited with status {}", WEXITSTATUS(status));
}

}  // namespace tamis::bench
