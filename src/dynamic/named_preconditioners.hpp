// The preconditioner that an attempt names.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "src/dynamic/attempts.hpp"
#include "tamis/factorisations.hpp"
#include "tamis/multigrid.hpp"

namespace tamis::dynamic {

inline constexpr int default_block_rows = 4;

/// For an attempt that `needs_entries`.
template <Scalar T, Index I, class From, class Where>
Operator<T, Where> make_from_entries(const Attempt& attempt, CsrView<T, I, From> matrix,
                                     const SolveChoices& choices, Where where) {
  const std::string& name = attempt.preconditioner;
  if (name == "ilu") return ilu(matrix, where);
  if (name == "ilut") return ilut(matrix, where, attempt.ilut);
  if (name == "block-jacobi")
    return block_jacobi(matrix, choices.block_rows.value_or(default_block_rows), where);
  return detail::make_multigrid(detail::on_side(matrix, where).view(), where,
                                MultigridOptions<T>{choices.coordinates});
}

template <Scalar T, class Where>
class NamedPreconditioners {
 public:
  using Maker = std::function<Operator<T, Where>(const Attempt&)>;

  NamedPreconditioners() = default;
  /// `make` serves the attempts that need entries. If the caller chose the preconditioner, it is
  /// called now or never, and isn't kept.
  NamedPreconditioners(const Attempts& attempts, const Maker& make) {
    if (!attempts.preconditioner_is_fixed) {
      make_ = make;
    } else if (attempts.list.front().needs_entries()) {
      fixed_ = make(attempts.list.front());
    }
  }

  Preconditioner<T, Where> of(const Attempt& attempt) const {
    if (attempt.needs_entries()) return make_ ? make_(attempt) : fixed_;
    if (attempt.preconditioner == "none") return NoPreconditioner{};
    if (attempt.preconditioner == "chebyshev") return Chebyshev{};
    return Jacobi{};
  }

 private:
  Maker make_;
  Operator<T, Where> fixed_{};
};

}  // namespace tamis::dynamic
