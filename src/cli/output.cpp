#include "src/cli/output.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/output_file.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"

namespace tamis::cli {

namespace fs = std::filesystem;

void leave_standard_output_to(const std::string& output) {
  struct stat file{};
  struct stat standard{};
  if (stat(output.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
      file.st_dev == standard.st_dev && file.st_ino == standard.st_ino && !S_ISCHR(file.st_mode)) {
    print_to_standard_error();
  }
}

void prepare_output(const std::string& output, const std::vector<std::string>& keep,
                    std::optional<detail::OutputFormat> format) {
  std::error_code ignored;
  leave_standard_output_to(output);
  // A pipe's reader would take a trial for the whole file.
  if (output.empty() || fs::is_other(output, ignored)) return;
  for (const std::string& input : keep) {
    if (fs::equivalent(input, output, ignored)) {
      throw UsageError(fmt::format("the output would overwrite the input {}", input));
    }
  }
  if (format) as_usage([&] { detail::require_name_fits(output, *format); });
  const detail::OutputFile trial(output);
}

}  // namespace tamis::cli
