#include "src/cli/console.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>
#include <string>

#include "src/runtime/text.hpp"
#include "src/runtime/write_all.hpp"
#include "tamis/error.hpp"

namespace tamis::cli {
namespace {

int results = STDOUT_FILENO;

}  // namespace

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Opened the wrong way round, so that using it still fails.
    const int mode = descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY;
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", mode);
  }
}

void print(std::string_view text) {
  show_progress("");
  if (!detail::write_all(results, text)) {
    throw IoError(std::string("could not write to standard output: ") + std::strerror(errno));
  }
}

void print_wrote(const std::string& path, std::string_view what) {
  print("Wrote " + text::printable(path) + ": " + std::string(what) + '\n');
}

void print_to_standard_error() { results = STDERR_FILENO; }

void show_progress(std::string_view text) {
  static bool showing = false;
  if ((text.empty() && !showing) || isatty(STDERR_FILENO) == 0) return;
  showing = !text.empty();
  // Wrapping is off meanwhile, as only the last row of a wrapped line could be cleared.
  detail::write_all(STDERR_FILENO, "\r\033[K\033[?7l" + text::printable(text) + "\033[?7h");
}

void print_error(std::string_view message) {
  show_progress("");
  detail::write_all(STDERR_FILENO, "tamis: " + text::printable(message) + '\n');
}

void print_error(const std::exception& error) {
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  print_error(lacks_memory ? "out of memory" : error.what());
}

}  // namespace tamis::cli
