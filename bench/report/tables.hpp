// The page's tables, with their captions. Each is empty if the runs lack what it shows.
#pragma once

#include <span>
#include <string>

#include "bench/report/markup.hpp"
#include "bench/report/side_times.hpp"

namespace tamis::bench::report {

std::string headline_table(Captions& captions, std::span<const Study> studies);
std::string machine_table(Captions& captions, std::span<const Study> studies);
std::string kernel_table(Captions& captions, const Study& study);
std::string speed_up_table(Captions& captions, const Study& study, const SideTimes& timed);
std::string failure_table(Captions& captions, const Study& study);
std::string matrix_table(Captions& captions, std::span<const Study> studies);

}  // namespace tamis::bench::report
