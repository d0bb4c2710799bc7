// A result as one line of text, in which it leaves a child process. Unlike a record, it is never
// stored, so it simply follows the structs.
#pragma once

#include <string>
#include <string_view>

#include "tamis/bench.hpp"

namespace tamis::bench {

/// Ends with a newline, and has no other.
std::string serialize(const Result& result);

Result deserialize(std::string_view line);

}  // namespace tamis::bench
