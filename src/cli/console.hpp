// Results go to standard output; progress and errors go to standard error.
#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace tamis::cli {

/// Call it first. A file would otherwise take the number of a standard stream that the caller has
/// closed, and with it our messages.
void reserve_standard_descriptors();

/// Writes at once. Throws IoError if it can't.
void print(std::string_view text);

/// Prints "Wrote PATH: WHAT".
void print_wrote(const std::string& path, std::string_view what);

/// For when an output file has taken standard output.
void print_to_standard_error();

/// Replaces the line of progress, if standard error is a terminal. An empty text clears it.
void show_progress(std::string_view text);

void print_error(std::string_view message);
void print_error(const std::exception& error);

}  // namespace tamis::cli
