"""The rows that go through the Python package."""

import gzip
import inspect
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
import torch

import tamis
import tamis.torch

from .trial import Row, Trial, Work

MOST_FOR_SLOW_WORK = 10**6
"""Past so many entries, a complete or threshold factorisation, or gzip, may take minutes."""


def files(t: Trial) -> Iterator[Row]:
    if t.side.on_gpu:
        return

    def reading(work: str, path: Path, theirs: Any) -> Row:
        return Row(work, lambda: tamis.read(path), {"SciPy": lambda: theirs(path).tocsr()})

    text = t.folder / "a.mtx"
    tamis.write(text, t.host)
    yield reading("read .mtx", text, scipy.io.mmread)
    if t.host.nnz <= MOST_FOR_SLOW_WORK:
        packed = t.folder / "a.mtx.gz"
        packed.write_bytes(gzip.compress(text.read_bytes(), 1))
        yield reading("read .mtx.gz", packed, scipy.io.mmread)
    for layout in ("csr", "csc", "coo"):
        scipy.sparse.save_npz(t.folder / "a.npz", t.host.asformat(layout), compressed=False)
        yield reading(f"read .npz, {layout.upper()}", t.folder / "a.npz", scipy.sparse.load_npz)
    yield Row(
        "write .mtx",
        lambda: tamis.write(text, t.host),
        {"SciPy": lambda: scipy.io.mmwrite(text, t.host, symmetry="general")},
        lambda _: t.side.require_close(scipy.io.mmread(text), t.host),
    )


def plans(t: Trial) -> Iterator[Row]:
    """No peer makes a plan, so these stand beside one product."""
    one_product = {f"{t.side.peer}'s product": lambda: t.a @ t.x}

    def multiplies(plan: tamis.Plan) -> None:
        t.side.require_close(plan @ t.x, t.b)

    inputs = {"CSR": t.a, "CSC": t.a.tocsc(), "COO": t.a.tocoo(), "a tensor": t.side.tensor(t.a)}
    if t.side.on_gpu:
        inputs["the host"] = t.host
    for name, matrix in inputs.items():
        make = partial(tamis.plan, matrix, device=t.side.device)
        yield Row(f"plan from {name}", make, one_product, multiplies)
    quick = partial(tamis.plan, t.a, expected_products=1)
    yield Row("plan for few products", quick, one_product, multiplies)
    single = t.a.astype(np.float32)
    yield Row(
        "plan of floats, and a product with doubles",
        lambda: tamis.plan(single) @ t.x,
        one_product,
        lambda y: t.side.require_close(y, single @ t.x),
    )
    changing = tamis.plan(2 * t.a, changing_values=True)
    yield Row(
        "new values",
        lambda: changing.update_values(t.a.data),
        {"a copy": t.a.data.copy},
        lambda _: multiplies(changing),
    )


def products(t: Trial) -> Iterator[Row]:
    side = t.side

    def product(work: str, a: Any, x: Any, plan: Any = None) -> Row:
        made = cache(lambda: plan or tamis.plan(a, vectors=x.shape[1] if x.ndim == 2 else 1))
        tensors = side.tensor(a), side.tensor(x)
        peers = {side.peer: lambda: a @ x, "PyTorch": lambda: tensors[0] @ tensors[1]}
        return Row(work, lambda: made() @ x, peers)

    yield product("A @ x", t.a, t.x)
    yield product("A @ x, floats", t.a.astype(np.float32), t.x.astype(np.float32))
    yield product("A @ x, complex", t.a * (1 + 2j), t.x * (2 - 1j))
    wide = side.tensor(t.a).to_sparse_coo().to_sparse_csr()
    yield product("A @ x, 64-bit indices", t.a, t.x, tamis.plan(wide))
    lower = side.sparse.tril(t.a, format="csr")
    turned = tamis.plan(lower).T
    yield Row("A.T @ x", lambda: turned @ t.x, {side.peer: lambda: lower.T @ t.x})
    for count, order in ((2, "C"), (4, "C"), (32, "C"), (4, "F"), (32, "F")):
        block = side.arrays.asarray(t.x[:, None] + side.arrays.arange(count), order=order)
        yield product(f"A @ X, {count} {'row' if order == 'C' else 'column'}-major", t.a, block)
    if side.on_gpu:
        plan, x = tamis.plan(t.host, device="cuda"), t.x.get()
        peers = {side.peer: lambda: (t.a @ side.arrays.asarray(x)).get()}
        yield Row("A @ x, from the host and back", lambda: plan @ x, peers)


def preconditioners(t: Trial) -> Iterator[Row]:
    """Where no peer has one, it stands beside one product."""

    def helps(m: Any) -> None:
        t.require_solution(tamis.linalg.bicgstab(t.a, t.b, rtol=1e-8, M=m)[0])

    def both(name: str, make: Work, peer: Work | None = None) -> Iterator[Row]:
        made = cache(make)
        makers = appliers = {f"{t.side.peer}'s product": lambda: t.a @ t.x}
        if peer is not None:
            theirs = cache(peer)
            makers, appliers = {t.side.peer: peer}, {t.side.peer: lambda: theirs().solve(t.b)}
        yield Row(f"{name}: set-up", make, makers, helps)
        yield Row(f"{name}: M @ r", lambda: made() @ t.b, appliers, lambda _: helps(made()))

    yield from both("block Jacobi", lambda: tamis.block_jacobi(t.a))
    yield from both("IC(0)", lambda: tamis.ilu(t.a))
    yield from both("IC(0) in the given order", lambda: tamis.ilu(t.a, keep_order=True))
    if t.host.nnz <= MOST_FOR_SLOW_WORK:
        yield from both("ILUT", lambda: tamis.ilut(t.a), partial(t.side.linalg.spilu, t.a.tocsc()))


def solvers(t: Trial) -> Iterator[Row]:
    side, plan, steps = t.side, tamis.plan(t.a), 30

    def iteration(name: str, ours: Work, theirs: Work) -> Row:
        def is_as_near(x: Any) -> None:
            errors = [side.arrays.linalg.norm(t.b - t.a @ each) for each in (x, theirs())]
            assert errors[0] <= 3 * errors[1], "it is further from the solution"

        return Row(f"{name}, an iteration", ours, {side.peer: theirs}, is_as_near, steps)

    def run(method: Any, a: Any, limit: int, **options: int) -> Any:
        tolerance = "rtol" if "rtol" in inspect.signature(method).parameters else "tol"
        return method(a, t.b, maxiter=limit, **{tolerance: 0.0}, **options)[0]

    for name in ("cg", "bicgstab", "minres", "gmres"):
        limit, options = (1, {"restart": steps}) if name == "gmres" else (steps, {})
        yield iteration(
            f"linalg.{name}",
            partial(run, getattr(tamis.linalg, name), plan, limit, **options),
            # CuPy's GMRES counts iterations, and SciPy's restarts.
            partial(
                run, getattr(side.linalg, name), t.a, steps if side.on_gpu else limit, **options
            ),
        )
    least_squares = tamis.Solver(t.a, method="lsmr", preconditioner="none")
    yield iteration(
        "LSMR",
        lambda: least_squares.solve(t.b, rtol=0, maxiter=steps).x,
        lambda: side.linalg.lsmr(t.a, t.b, atol=0, btol=0, conlim=0, maxiter=steps)[0],
    )

    def with_jacobi() -> Any:
        inverse = 1 / t.a.diagonal()
        m = side.linalg.LinearOperator(t.a.shape, lambda r: inverse * r, dtype=t.a.dtype)
        return side.linalg.cg(t.a, t.b, rtol=1e-8, M=m)[0]

    peers = {f"{side.peer}'s CG with Jacobi": with_jacobi}
    yield Row("solve", lambda: tamis.solve(t.a, t.b).x, peers, t.require_solution)
    yield Row(
        "linalg.cg, a whole solve",
        lambda: tamis.linalg.cg(t.a, t.b, rtol=1e-8, M=tamis.jacobi(t.a))[0],
        peers,
        t.require_solution,
    )


def gradients(t: Trial) -> Iterator[Row]:
    single = t.side.tensor(t.a.astype(np.float32))
    x = torch.rand(single.shape[1], 64, device=t.side.device, requires_grad=True)
    weights = torch.rand_like(x)

    def gradient(multiply: Any) -> Any:
        return torch.autograd.grad(multiply(single, x), x, weights)[0]

    yield Row(
        "torch.matmul of 64 floats, and its gradient",
        partial(gradient, tamis.torch.matmul),
        {"PyTorch": partial(gradient, torch.sparse.mm)},
    )
    a, b = t.side.tensor(t.a), t.side.tensor(t.b.copy()).requires_grad_()
    yield Row(
        "torch.solve, and its gradient",
        lambda: torch.autograd.grad(tamis.torch.solve(a, b), b, b.detach())[0],
        {"two of tamis.solve": lambda: [tamis.solve(t.a, t.b, rtol=1e-13) for _ in range(2)]},
        lambda x: t.require_solution(t.side.arrays.from_dlpack(x)),
    )
