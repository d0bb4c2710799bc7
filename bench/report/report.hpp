// What `tamis report` writes. Every ratio is computed anew from the times, so a run may have been
// filtered or joined.
#pragma once

#include <span>
#include <string>

#include "bench/harness/records/runs.hpp"

namespace tamis::bench::report {

/// A row for each record.
std::string format_csv(std::span<const Run> runs);

/// One page that needs no other file. Later runs are compared with the first.
std::string format_page(std::span<const Run> runs, const std::string& title);

}  // namespace tamis::bench::report
