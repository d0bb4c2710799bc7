// The iterative methods, and their settings.
#pragma once

#include <variant>

#include "tamis/require_cpp20.hpp"

namespace tamis {

/// Conjugate gradients, for a Hermitian positive definite matrix.
struct Cg {
  /// Carries on where the matrix or the preconditioner proves not to be positive definite.
  bool allow_indefinite = false;
};

struct Bicgstab {};

struct Gmres {
  int restart = 30;  ///< iterations between restarts; the solver holds a vector for each
  /// Lets the preconditioner differ from one call to the next, as an inner solve does. The solver
  /// then holds a second vector for each iteration.
  bool flexible = false;
};

/// For a Hermitian matrix that may be indefinite. The preconditioner must be definite, so Jacobi
/// divides by the sizes of the diagonal's entries.
struct Minres {};

using Method = std::variant<Cg, Bicgstab, Gmres, Minres>;

}  // namespace tamis
