// First come quick attempts, from the cheapest set-up to the dearest. Each gives way to the next if
// it would take longer than that one's set-up. Patient attempts with every method follow.
#include "src/dynamic/attempts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/runtime/arguments.hpp"

namespace tamis::dynamic {
namespace {

using Names = std::vector<std::string>;
using enum Attempt::When;

/// With fewer, Jacobi often finishes a diffusion problem before multigrid is set up.
constexpr std::int64_t rows_for_multigrid = 100'000;
/// ILUT takes one thread a few microseconds for each entry, and ten times that if it drops little.
constexpr std::int64_t entries_for_quick_ilut = 1 << 21;
constexpr std::int64_t entries_for_any_ilut = 1 << 24;

void require_among(const char* what, const std::string& name, const Names& names) {
  if (name.empty() || std::ranges::find(names, name) != names.end()) return;
  throw ArgumentError(
      fmt::format("there is no {} '{}'; choose from {}", what, name, fmt::join(names, ", ")));
}

bool has_coordinates(const SolveChoices& choices) { return choices.coordinates.vectors > 0; }

Attempts least_squares(const SystemFacts& facts, SolveChoices choices) {
  Attempts attempts;
  if (choices.method.empty()) attempts.method_reason = "the matrix isn't square";
  choices.method = "lsmr";
  if (facts.rows != facts.cols) check(choices);
  if (choices.preconditioner.empty()) {
    attempts.list = {{"lsmr", "none"}, {"lsmr", "jacobi"}};
    attempts.preconditioner_reason = "the default";
  } else {
    attempts.list = {{"lsmr", choices.preconditioner}};
  }
  return attempts;
}

class SquareSystem {
 public:
  SquareSystem(const SystemFacts& facts, const SolveChoices& choices)
      : facts_(facts), choices_(choices) {}

  Attempts attempts() && {
    choose_methods();
    const std::string fixed = has_coordinates(choices_) ? "multigrid" : choices_.preconditioner;
    attempts_.preconditioner_is_fixed = !fixed.empty();
    if (choices_.method.empty()) {
      if (fixed == "ilut") methods_ = {"gmres", "bicgstab"};
      attempts_.method_reason_with_ilut = "ilut isn't " + symmetric_;
    }
    if (attempts_.preconditioner_is_fixed) {
      if (choices_.preconditioner.empty())
        attempts_.preconditioner_reason = "coordinates were given";
      add_patient(fixed);
    } else {
      add_quick();
      if (has_diagonal_) add_patient("jacobi");
      add_patient("none");
    }
    return std::move(attempts_);
  }

 private:
  void choose_methods() {
    if (!choices_.method.empty()) {
      methods_ = {choices_.method};
    } else if (!traits_.is_hermitian()) {
      methods_ = {"bicgstab", "gmres"};
      attempts_.method_reason = "the matrix isn't " + symmetric_;
    } else if (traits_.nonpositive_diagonals > 0) {
      methods_ = {"minres", "bicgstab", "gmres"};
      attempts_.method_reason =
          "the matrix is " + symmetric_ + ", but its diagonal isn't all positive";
    } else {
      methods_ = {"cg", "minres", "bicgstab", "gmres"};
      attempts_.method_reason = "the matrix is " + symmetric_ + ", with a positive diagonal";
    }
  }

  void add_quick() {
    const std::string& method = methods_.front();
    const bool takes_ilut = choices_.method != "cg" && choices_.method != "minres";
    const bool has_one_sign =
        has_diagonal_ &&
        traits_.nonpositive_diagonals % std::max<std::int64_t>(facts_.rows, 1) == 0;
    const bool diffuses = 2 * static_cast<std::int64_t>(traits_.balanced_rows) >= facts_.rows;
    const bool takes_multigrid = has_one_sign && (traits_.is_hermitian() || diffuses);
    // Hubs or random links put all rows a few steps apart. Jacobi does well, and coarse levels fill
    // in.
    const bool is_network =
        traits_.hubs > 0 || 2 * static_cast<std::int64_t>(traits_.tree_like_rows) >= facts_.rows;
    const bool starts_with_multigrid =
        takes_multigrid && diffuses && !is_network && facts_.rows >= rows_for_multigrid;
    attempts_.preconditioner_reason =
        starts_with_multigrid ? "the matrix is large, and most rows sum to about zero"
        : has_diagonal_       ? "the default"
                              : fmt::format("the diagonal is zero in row {}, counting from 0",
                                            traits_.first_zero_on_diagonal);

    // A GPU iterates many times while the host factors.
    const std::int64_t before_ilut =
        std::max<std::int64_t>(150, facts_.on_gpu ? facts_.entries / 500 : 0);
    const std::int64_t before_multigrid = facts_.on_gpu ? 100 : 40;
    const std::string cheap = has_diagonal_ ? "jacobi" : "none";
    auto& list = attempts_.list;
    if (!takes_multigrid) {
      list.push_back({method, cheap, before_ilut});
    } else if (starts_with_multigrid) {
      list.push_back({method, "multigrid", 60});
      list.push_back({method, cheap, before_ilut});
    } else {
      list.push_back({method, cheap, before_multigrid});
      list.push_back({method, "multigrid", 60, unless_indefinite});
    }
    if (method == "cg" && choices_.method.empty())
      list.push_back({"minres", cheap, before_ilut, if_indefinite});
    const bool ilu_suits = method == "cg" || method == "minres" ? has_one_sign : has_diagonal_;
    if (ilu_suits && facts_.entries > entries_for_quick_ilut)
      list.push_back({method, "ilu", before_ilut, unless_indefinite});
    const std::string with_ilut = choices_.method.empty() ? "gmres" : choices_.method;
    if (takes_ilut && facts_.entries <= entries_for_any_ilut)
      list.push_back({with_ilut, "ilut", 60});
    if (takes_ilut && facts_.entries <= entries_for_quick_ilut)
      list.push_back({with_ilut, "ilut", 60, always, {1e-9, 30, false}});
    // With nothing stronger to give way to, the patient attempts will do.
    if (list.size() == 1) list.clear();
  }

  void add_patient(const std::string& preconditioner) {
    for (const std::string& method : methods_) attempts_.list.push_back({method, preconditioner});
  }

  const SystemFacts& facts_;
  const SolveChoices& choices_;
  const detail::MatrixTraits& traits_ = facts_.traits;
  bool has_diagonal_ = !traits_.has_zero_on_diagonal();
  std::string symmetric_ = facts_.complex ? "Hermitian" : "symmetric";
  Names methods_;
  Attempts attempts_;
};

}  // namespace

void check(const SolveChoices& choices) {
  const std::string& preconditioner = choices.preconditioner;
  require_among("method", choices.method, {"cg", "bicgstab", "gmres", "minres", "lsmr"});
  require_among("preconditioner", preconditioner,
                {"jacobi", "block-jacobi", "chebyshev", "multigrid", "ilu", "ilut", "none"});
  if (choices.restart && !choices.method.empty() && choices.method != "gmres") {
    throw ArgumentError("a restart length applies only to gmres, not to " + choices.method);
  }
  if (choices.block_rows && preconditioner != "block-jacobi") {
    throw ArgumentError("a block size applies only to the preconditioner block-jacobi");
  }
  if (choices.restart && *choices.restart < 1) {
    throw ArgumentError(fmt::format("GMRES can't restart every {} iterations", *choices.restart));
  }
  if (has_coordinates(choices) && !preconditioner.empty() && preconditioner != "multigrid") {
    throw ArgumentError("coordinates apply only to the preconditioner multigrid");
  }
  const bool only_scales =
      preconditioner.empty() || preconditioner == "none" || preconditioner == "jacobi";
  if (choices.method == "lsmr" && (!only_scales || has_coordinates(choices))) {
    throw ArgumentError(
        "lsmr, the method for least squares, takes only the preconditioners jacobi and none");
  }
}

Method method_named(std::string_view name, std::string_view preconditioner,
                    std::optional<int> restart) {
  if (name == "cg") return Cg{};
  if (name == "minres") return Minres{};
  if (name == "bicgstab") return Bicgstab{};
  if (name != "gmres") {
    throw ArgumentError(
        fmt::format("there is no method '{}' here; choose from cg, minres, bicgstab, gmres", name));
  }
  // These two may round too coarsely to pass for linear.
  return Gmres{restart.value_or(Gmres{}.restart),
               preconditioner == "ilut" || preconditioner == "multigrid"};
}

bool Attempt::needs_entries() const {
  return preconditioner != "jacobi" && preconditioner != "chebyshev" && preconditioner != "none";
}

Attempts attempts_for(const SystemFacts& facts, const SolveChoices& choices) {
  check(choices);
  if (choices.method == "lsmr" || (choices.method.empty() && facts.rows != facts.cols))
    return least_squares(facts, choices);
  detail::require_square(facts.rows, facts.cols);
  return SquareSystem(facts, choices).attempts();
}

}  // namespace tamis::dynamic
