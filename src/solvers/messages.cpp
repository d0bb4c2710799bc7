// A solve's result in words.
#include <fmt/format.h>

#include <array>

#include "tamis/solvers.hpp"

namespace tamis {
namespace {

const char* advice_on(SolveStatus status) {
  switch (status) {
    case SolveStatus::iteration_limit:
      return "the method converges too slowly for the iteration limit; allow more iterations, or "
             "try a stronger preconditioner";
    case SolveStatus::stagnated:
      return "the residual stopped falling, so the method or the preconditioner doesn't suit this "
             "matrix, or the system has no solution; try another of either, or a longer restart "
             "for GMRES";
    case SolveStatus::breakdown:
      return "the method broke down or diverged, as it may when a matrix is far from positive "
             "definite; try GMRES, or another preconditioner";
    case SolveStatus::indefinite:
      return "the matrix or the preconditioner isn't positive definite, which CG needs of both "
             "and MINRES of the preconditioner; try MINRES with Jacobi, BiCGSTAB or GMRES";
    case SolveStatus::non_finite:
      return "the solve met Inf or NaN; look for them in the matrix, b and the first guess, and "
             "rescale a system whose numbers could overflow";
    default:
      return "the solve was cancelled; start from this x to go on";
  }
}

}  // namespace

std::string_view to_string(SolveStatus status) {
  constexpr std::array names = {"converged",  "iteration_limit", "stagnated", "breakdown",
                                "indefinite", "non_finite",      "cancelled"};
  return names.at(static_cast<std::size_t>(status));
}

std::string SolveResult::message() const {
  if (converged() && normal_residual && *normal_residual < residual)
    return fmt::format("converged, to the least residual that any x gives: {:.1e}", residual);
  if (converged()) return fmt::format("converged, at a residual of {:.1e}", residual);
  switch (obstacle) {
    case Obstacle::rounding:
      return fmt::format(
          "x is as good as this precision gives: rounding in A x holds the residual at {:.1e}; ask "
          "for a larger tolerance, or use a wider type",
          residual);
    case Obstacle::singular:
      return fmt::format(
          "the matrix is singular, or too ill-conditioned for this precision, and no x brought the "
          "residual below {:.1e}; check the boundary conditions, and that b lies in the matrix's "
          "range",
          residual);
    case Obstacle::row_scales:
      return fmt::format(
          "a few huge rows outweigh others, which are solved only to {:.1e}; use Jacobi as the "
          "preconditioner, or scale the rows to like sizes",
          scaled_residual);
    default:
      return advice_on(status);
  }
}

}  // namespace tamis
