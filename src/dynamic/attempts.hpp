// Which methods and preconditioners an automatic solve tries, and in what order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/sparse/traits.hpp"
#include "tamis/solve.hpp"

namespace tamis::dynamic {

/// Throws ArgumentError for an unknown name, or a setting of something that was not chosen.
void check(const SolveChoices& choices);

/// As it must be for that preconditioner. Throws ArgumentError for LSMR or an unknown name.
Method method_named(std::string_view name, std::string_view preconditioner,
                    std::optional<int> restart);

struct SystemFacts {
  detail::MatrixTraits traits;  ///< if the matrix is square
  bool complex;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t entries;
  bool on_gpu = false;
};

struct Attempt {
  enum class When { always, unless_indefinite, if_indefinite };

  std::string method;
  std::string preconditioner;
  /// It gives way once it has taken this many iterations for each digit gained, and as many again.
  /// 0 means never.
  std::int64_t pace = 0;
  When when = When::always;  ///< CG may have found that the matrix is indefinite
  IlutOptions ilut{};

  /// Whether the preconditioner is made from the matrix's entries, and not from a plan.
  bool needs_entries() const;
};

struct Attempts {
  std::vector<Attempt> list;
  std::string method_reason = "as asked";
  std::string preconditioner_reason = "as asked";  ///< of the first
  std::string method_reason_with_ilut = "as asked";
  bool preconditioner_is_fixed = false;
};

/// Throws ArgumentError if the matrix isn't square and the choices need it to be.
Attempts attempts_for(const SystemFacts& facts, const SolveChoices& choices);

}  // namespace tamis::dynamic
