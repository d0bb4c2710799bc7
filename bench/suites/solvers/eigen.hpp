// Eigen's CG at its best: row-major and with both triangles, which is when it uses threads.
#pragma once

#include <span>

#include "tamis/csr.hpp"

namespace tamis::bench {

/// Solves from zero for exactly `iterations`, with Jacobi or with no preconditioner. Returns the
/// microseconds that the solve took.
double eigen_cg(const Csr<double>& a, std::span<const double> b, std::span<double> x, bool jacobi,
                int iterations);

}  // namespace tamis::bench
