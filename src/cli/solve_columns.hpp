// Going through the columns of b, with progress on the terminal, until a signal cancels.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tamis/solve.hpp"

namespace tamis::cli {

/// The first such signal cancels `solve_columns`, and a second ends the process as usual.
void cancel_solve_on(int signal);

/// Calls `solve(column, options)` for each column, until one is cancelled. Meanwhile Ctrl-C
/// cancels, and progress is shown if `speaks`.
std::vector<AutomaticResult> solve_columns(
    std::int64_t columns, SolveOptions options, bool speaks,
    const std::function<AutomaticResult(std::int64_t, const SolveOptions&)>& solve);

}  // namespace tamis::cli
