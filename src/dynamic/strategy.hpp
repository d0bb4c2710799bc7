// Which methods and preconditioners an automatic solve tries, and when it moves on.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/sparse/traits.hpp"
#include "tamis/solve.hpp"

namespace tamis::dynamic {

inline constexpr int default_block_rows = 4;

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Throws ArgumentError for an unknown name, or a setting of something that was not chosen.
void check(const SolveChoices& choices);

struct SystemFacts {
  detail::MatrixTraits traits;
  bool complex;
  std::int64_t rows;
  std::int64_t entries;
};

/// It depends on no timing, so all processes of a distributed solve make the same attempts.
class Strategy {
 public:
  /// One system, whose x each attempt improves.
  struct System {
    /// Replaces the solver.
    std::function<void(Method method, const std::string& preconditioner)> prepare;
    std::function<SolveResult(const SolveOptions&)> solve;
  };

  Strategy(const SystemFacts& facts, const SolveChoices& choices);

  AutomaticResult run(const System& system, const SolveOptions& options);

 private:
  struct Attempt {
    std::string method;
    std::string preconditioner;
  };

  Method method_named(const std::string& name) const;
  SolveResult watch(const System& system, SolveOptions options, std::int64_t earlier,
                    bool is_last) const;

  std::vector<Attempt> attempts_;
  std::size_t prepared_ = -1;
  std::string method_reason_ = "as asked";
  std::string preconditioner_reason_ = "as asked";
  std::string first_preconditioner_;
  std::string setbacks_;  ///< how the attempts before the one that worked ended
  Gmres gmres_;
  std::int64_t patience_;
};

/// `blocks` is block Jacobi, if that was chosen.
template <Scalar T, class Where>
Preconditioner<T, Where> preconditioner_named(const std::string& name,
                                              const Operator<T, Where>& blocks) {
  if (name == "none") return NoPreconditioner{};
  if (name == "chebyshev") return Chebyshev{};
  if (name == "block-jacobi") return blocks;
  return Jacobi{};
}

}  // namespace tamis::dynamic
