// One solve by a given method, with a matrix and a preconditioner of any kind.
#pragma once

#include <functional>
#include <variant>

#include "src/dynamic/preconditioner.hpp"

namespace tamis::dynamic {

struct PlanUse {
  Plan* plan;
  Operation operation = Operation::plain;
};

/// y = A x, with both where b is. On a GPU, it enqueues on the caller's stream.
using Product = std::function<void(In x, Out y)>;

using AnyMatrix = std::variant<PlanUse, Product>;
using AnyPreconditioner =
    std::variant<NoPreconditioner, Jacobi, Chebyshev, Preconditioner*, PlanUse, Product>;

/// As `tamis::Solver::solve`, with vectors as `with_operands` takes them. It runs where a plan for
/// `a` is, and otherwise where b is; a plan or a Preconditioner for `m` must be there too.
/// `on_iterate` gets its x where b is.
SolveResult iterate(const AnyMatrix& a, Method method, const AnyPreconditioner& m, In b, Out x,
                    const SolveOptions& options, Stream caller = {},
                    const std::function<void(In x)>& on_iterate = {});

}  // namespace tamis::dynamic
