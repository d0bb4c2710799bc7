// Running an automatic solve's attempts: when it moves on, and what it says of them.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/dynamic/attempts.hpp"

namespace tamis::dynamic {

/// It depends on no timing, so all processes of a distributed solve make the same attempts.
class Strategy {
 public:
  /// One system, whose x each attempt improves.
  struct System {
    /// Replaces the solver. If it throws ArgumentError or OutOfMemoryError for a preconditioner
    /// that the caller didn't choose, the next attempt follows.
    std::function<void(const Attempt&)> prepare;
    std::function<SolveResult(const SolveOptions&)> solve;
    /// Whether a fact holds for any process. A caller's stop may reach only one of them.
    std::function<bool(bool)> on_any = std::identity{};
  };

  /// Throws as `attempts_for` does.
  Strategy(const SystemFacts& facts, const SolveChoices& choices);

  const Attempts& attempts() const { return attempts_; }
  /// Not for LSMR.
  Method method_of(const Attempt& attempt) const;

  AutomaticResult run(const System& system, const SolveOptions& options);

 private:
  struct Setback {
    Attempt attempt;
    std::string cause;
    bool may_be_retried;
  };
  struct Outcome : SolveResult {
    bool was_too_slow = false;
  };

  bool is_worth_trying(const Attempt& attempt, const std::vector<Setback>& setbacks) const;
  /// Gives the reason if it can't.
  std::optional<std::string> prepare(const System& system, std::size_t index);
  Outcome watch(const System& system, SolveOptions options, std::int64_t earlier,
                std::size_t index) const;
  void explain(AutomaticResult& result, const std::vector<Setback>& setbacks) const;

  Attempts attempts_;
  std::string first_preconditioner_ = attempts_.list.front().preconditioner;
  std::size_t prepared_ = -1;
  bool is_indefinite_ = false;
  std::vector<Setback> setbacks_;  ///< of the attempts before the one that worked
  std::optional<int> restart_;
  std::int64_t patience_;
};

}  // namespace tamis::dynamic
