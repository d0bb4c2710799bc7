// What a solve command prints.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tamis/solve.hpp"

namespace tamis::cli {

/// One more line of the text, and one more key of the JSON.
struct Figure {
  const char* label;
  std::string text;
  const char* key;
  double value;
};

struct SolveReport {
  std::optional<std::string> why_cpu;
  std::string rhs{};
  std::vector<AutomaticResult> columns{};  ///< one for each column of b that was begun
  std::vector<Figure> figures{};

  /// The worst column's result, with the iterations and times of all.
  AutomaticResult summary() const;
  void print(bool json) const;
  /// Throws Error, with the cause, unless every column converged.
  void require_convergence() const;
};

}  // namespace tamis::cli
