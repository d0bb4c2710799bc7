"""Times Tamis from Python on a GPU, beside CuPy and PyTorch.

Usage: main.py MEASURES MATRIX...
MEASURES are any of products, cg, solve and layer, joined by commas.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cupy
import cupyx.scipy.sparse
import cupyx.scipy.sparse.linalg
import numpy as np
import torch

import tamis
import tamis.torch


def microseconds(work: Callable[[], object], calls: int, rounds: int = 5) -> float:
    """Return the median time of a call, among rounds of calls that are made back to back."""
    times = []
    for _ in range(rounds + 1):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / calls * 1e6)
    return statistics.median(times[1:])


def as_tensor(a: Any) -> torch.Tensor:
    return torch.sparse_csr_tensor(
        a.indptr, a.indices, a.data, a.shape, check_invariants=True
    ).cuda()


def right_hand_side(a: Any) -> Any:
    return 1 + np.arange(a.shape[0]) % 7 / 8


def products(a: Any) -> dict[str, float]:
    x = np.random.default_rng(1).random(a.shape[1])
    calls = 100 if a.nnz > 10**7 else 1000
    times = {}
    for name, matrix, vector in (
        ("CuPy", cupyx.scipy.sparse.csr_matrix(a), cupy.asarray(x)),
        ("PyTorch", as_tensor(a), torch.tensor(x).cuda()),
    ):
        plan = tamis.plan(matrix)
        cupy.testing.assert_allclose(cupy.asarray(plan @ vector), a @ x, atol=1e-9 * abs(a).max())
        times[name] = microseconds(lambda m=matrix, v=vector: m @ v, calls)
        times[f"Tamis on {name}'s"] = microseconds(lambda m=plan, v=vector: m @ v, calls)
    return times


def cg(a: Any) -> dict[str, float]:
    """Time an iteration with Jacobi."""
    matrix, b = cupyx.scipy.sparse.csr_matrix(a), cupy.asarray(right_hand_side(a))
    inverse = 1 / matrix.diagonal()
    theirs = cupyx.scipy.sparse.linalg.LinearOperator(a.shape, lambda r: inverse * r, dtype=a.dtype)
    times = {}
    iterations = 1000
    for name, method, operator, m in (
        ("CuPy", cupyx.scipy.sparse.linalg.cg, matrix, theirs),
        ("Tamis", tamis.linalg.cg, tamis.plan(matrix), tamis.jacobi(matrix)),
    ):

        def solve(method: Any = method, a: Any = operator, m: Any = m) -> None:
            if method(a, b, rtol=1e-14, maxiter=iterations, M=m)[1] != iterations:
                raise RuntimeError("the solve ended before its last iteration")

        times[name] = microseconds(solve, 1, 3) / iterations
    return times


def solve(a: Any) -> dict[str, float]:
    """Time a whole solve to 1e-8, from the host and back. CuPy has Jacobi."""
    b = right_hand_side(a)

    def with_cupy() -> Any:
        matrix = cupyx.scipy.sparse.csr_matrix(a)
        m = cupyx.scipy.sparse.diags(1 / matrix.diagonal()).tocsr()
        return cupyx.scipy.sparse.linalg.cg(matrix, cupy.asarray(b), rtol=1e-8, M=m)[0].get()

    ways = {"CuPy": with_cupy, "Tamis": lambda: tamis.solve(a, b, device="cuda").x}
    if np.linalg.norm(b - a @ ways["Tamis"]()) > 1.1e-8 * np.linalg.norm(b):
        raise RuntimeError("the solve failed")
    return {name: microseconds(way, 1, 1) for name, way in ways.items()}


def layer(a: Any) -> dict[str, float]:
    """Time a product with 128 floats a row, and the gradient of those."""
    matrix = as_tensor(a.astype(np.float32))
    plan = tamis.plan(matrix, vectors=128)
    x = torch.rand(a.shape[1], 128, device="cuda", requires_grad=True)
    weights = torch.rand(a.shape[0], 128, device="cuda")
    ways = {
        "PyTorch": lambda: torch.autograd.grad(torch.sparse.mm(matrix, x), x, weights),
        "Tamis": lambda: torch.autograd.grad(tamis.torch.matmul(matrix, x), x, weights),
        "Tamis with a plan": lambda: torch.autograd.grad(plan @ x, x, weights),
    }
    if not torch.allclose(ways["Tamis"]()[0], ways["PyTorch"]()[0], rtol=1e-3, atol=1e-4):
        raise RuntimeError("the gradients differ")
    return {name: microseconds(way, 3) for name, way in ways.items()}


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (products, cg, solve, layer)}
    if len(sys.argv) < 3 or not set(sys.argv[1].split(",")) <= set(measures):
        sys.exit(__doc__)
    for source in sys.argv[2:]:
        loaded = tamis.read(source)
        for chosen in sys.argv[1].split(","):
            figures = (f"{name} {us:.1f}" for name, us in measures[chosen](loaded).items())
            print(f"{source}, {chosen}, microseconds: {', '.join(figures)}", flush=True)
