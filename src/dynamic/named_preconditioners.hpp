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

/// Each kind reads only its own.
template <Scalar T>
struct KindSettings {
  std::optional<int> block_rows{};  ///< of block Jacobi's blocks, or of multigrid's nodes
  IluOptions ilu{};
  IlutOptions ilut{};
  MultiVectorView<const double, Cpu> coordinates{};
  MultiVectorView<const T, Cpu> near_null{};
};

/// Any kind that is made from the entries. Only multigrid's report has levels.
template <Scalar T, Index I, class From, class Where>
Multigrid<T, Where> make_named(const std::string& name, CsrView<T, I, From> matrix, Where where,
                               const KindSettings<T>& settings) {
  if (name == "jacobi") return {block_jacobi(matrix, 1, where)};
  if (name == "block-jacobi")
    return {block_jacobi(matrix, settings.block_rows.value_or(default_block_rows), where)};
  if (name == "ilu") return {ilu(matrix, where, settings.ilu)};
  if (name == "ilut") return {ilut(matrix, where, settings.ilut)};
  if (name != "multigrid") {
    throw ArgumentError("there is no preconditioner '" + name +
                        "'; choose from jacobi, block-jacobi, ilu, ilut, multigrid");
  }
  return detail::make_multigrid<T, I>(
      detail::on_side(matrix, where).view(), where,
      {settings.coordinates, settings.near_null, settings.block_rows.value_or(0)});
}

/// For an attempt that `needs_entries`.
template <Scalar T, Index I, class From, class Where>
Operator<T, Where> make_from_entries(const Attempt& attempt, CsrView<T, I, From> matrix,
                                     const SolveChoices& choices, Where where) {
  return make_named<T>(attempt.preconditioner, matrix, where,
                       {choices.block_rows, {}, attempt.ilut, choices.coordinates});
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

  tamis::Preconditioner<T, Where> of(const Attempt& attempt) const {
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
