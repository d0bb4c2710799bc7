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
};

using Method = std::variant<Cg, Bicgstab, Gmres>;

}  // namespace tamis
