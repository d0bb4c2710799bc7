// What every command does about its output file, before it starts work.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/file_names.hpp"

namespace tamis::cli {

/// If the file is standard output, `print` goes to standard error from now on.
void leave_standard_output_to(const std::string& output);

/// The same. Also throws UsageError if the file is one of the inputs to keep or its name promises
/// another format, and IoError if it can't be written. An empty name is no file.
void prepare_output(const std::string& output, const std::vector<std::string>& keep,
                    std::optional<detail::OutputFormat> format = detail::matrix_market_output);

}  // namespace tamis::cli
