// What a layout says of itself in a plan's report.
#pragma once

#include <cmath>
#include <string>

namespace tamis::detail {

struct Description {
  std::string name;
  std::string indices;  ///< how columns are coded
  std::string reason;   ///< what a region has that suits it
};

inline std::string percent_of(double part, double whole) {
  return std::to_string(std::lround(100 * part / whole)) + "%";
}

}  // namespace tamis::detail
