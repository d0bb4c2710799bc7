"""Solving with a method and a preconditioner that Tamis chooses."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from . import _core
from ._libraries import Array, DType, Library, Sparse, library_of
from ._matrices import Borrowed, borrow
from ._preconditioners import export_hint

Progress: TypeAlias = Callable[[int, float], object]


@dataclass(frozen=True)
class Solution:
    """The x of a solve, and how it went.

    With several right-hand sides, the counts and times are sums and the rest is of the worst one.
    """

    x: Array = field(repr=False)
    """The solution or, after a failure, the best x that was found."""
    converged: bool
    status: str
    """converged, iteration_limit, stagnated, breakdown, indefinite or non_finite."""
    iterations: int
    residual: float
    """``|b - A x| / |b|``, computed from x."""
    method: str
    preconditioner: str
    message: str
    """How the solve ended and, if it failed, the likely cause and what to try."""
    normal_residual: float | None = field(repr=False)
    """For least squares, ``|A^H r| / |r|`` with A's columns scaled to 1. It is 0 at the best x."""
    method_reason: str = field(repr=False)
    preconditioner_reason: str = field(repr=False)
    seconds: float = field(repr=False)
    setup_seconds: float = field(repr=False)


_CORE_NAMES = {
    "rtol": "tolerance",
    "atol": "absolute-tolerance",
    "maxiter": "max-iterations",
    "block_rows": "block-rows",
}


def settings_of(**given: object) -> _core.Settings:
    """Have the core check and keep the settings that are not None."""
    settings = _core.Settings()
    for name, value in given.items():
        if value is None:
            continue
        # A count may be written as 1e4.
        is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
        try:
            settings.set(_CORE_NAMES.get(name, name), f"{value:.0f}" if is_whole else str(value))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return settings


def first_guess(
    x0: Array | None, library: Library, shape: tuple[int, ...], dtype: DType, device: int
) -> Array:
    """Return a new array of that shape, with the elements of x0 or zeros."""
    x = library.empty(shape, dtype, device)
    if x0 is None:
        x[...] = 0
        return x
    x0 = library_of(x0).dense(x0)
    if library_of(x0) is not library or library.device(x0) != device:
        raise ValueError("x0 must be of the same library as b, and on the same device")
    if not np.can_cast(library.dtype(x0), dtype, "same_kind"):
        raise TypeError(f"x0 is of type {library.dtype(x0)}, but the system is of {dtype}")
    if tuple(x0.shape) != shape:
        raise ValueError(f"x0 must have the shape {shape}, and not {tuple(x0.shape)}")
    x[...] = x0.detach() if hasattr(x0, "detach") else x0
    return x


def _rounded(b: Array, library: Library, dtype: DType) -> Array:
    """Convert b. If it underflowed, the solution of another system would pass for converged."""
    if not np.can_cast(library.dtype(b), dtype):
        sizes = abs(b)
        is_normal = sizes >= float(np.finfo(dtype).smallest_normal)
        if ((sizes > 0).any(0) & ~is_normal.any(0)).any():
            raise ValueError(f"b is too small for a solver of {dtype}; scale it")
    return library.cast(b, dtype)


def _badness(result: _core.Result) -> tuple[bool, float]:
    """Order the results of several columns. NaN compares as neither more nor less."""
    residual = result.residual
    return result.status != "converged", math.inf if math.isnan(residual) else residual


class Solver:
    """A matrix, ready for any number of right-hand sides. Each starts with what worked last.

    The arguments are those of :func:`solve`. It holds its own copy of the matrix.

    >>> solver = tamis.Solver(scipy.sparse.diags_array([2.0, 4.0]))
    >>> solver.solve(np.array([2.0, 2.0])).x.round(9).tolist()
    [1.0, 0.5]
    """

    def __init__(
        self,
        A: Sparse,
        *,
        method: str | None = None,
        preconditioner: str | None = None,
        restart: int | None = None,
        block_rows: int | None = None,
        coordinates: Array | None = None,
        device: object = None,
        threads: int = 0,
    ) -> None:
        if not isinstance(preconditioner, str | None):
            raise TypeError("preconditioner must be a name; tamis.linalg takes one that you made")
        matrix = A if isinstance(A, Borrowed) else borrow(A, device, threads)
        choices = settings_of(
            method=method, preconditioner=preconditioner, restart=restart, block_rows=block_rows
        )
        if coordinates is not None:
            coordinates = library_of(coordinates).on_host(coordinates)
        hint = export_hint(coordinates, np.dtype(np.float64), matrix)
        self._core = _core.Solver.make(matrix.core, matrix.place, choices, hint)
        self._shape, self._dtype, self._devices = matrix.core.shape, matrix.dtype, matrix.devices

    def solve(
        self,
        b: Array,
        *,
        x0: Array | None = None,
        rtol: float | None = None,
        atol: float | None = None,
        maxiter: int | None = None,
        progress: Progress | None = None,
    ) -> Solution:
        """Solve ``A x = b`` in the matrix's precision."""
        library = library_of(b)
        b = library.dense(b)
        device = library.device(b)
        self._devices.require(device)
        if b.ndim not in (1, 2) or b.shape[0] != self._shape[0] or 0 in b.shape[1:]:
            raise ValueError(
                f"dimension mismatch: the matrix is {self._shape}, and b is {tuple(b.shape)}"
            )
        if not np.can_cast(library.dtype(b), self._dtype, "same_kind"):
            raise TypeError(f"b is of type {library.dtype(b)}, but the solver is for {self._dtype}")
        x = first_guess(x0, library, (self._shape[1], *b.shape[1:]), self._dtype, device)
        bs, xs = (
            library.packed(each[None] if b.ndim == 1 else each.T)
            for each in (_rounded(b, library, self._dtype), x)
        )
        options = settings_of(rtol=rtol, atol=atol, maxiter=maxiter)
        results = [
            self._core.solve(
                library.export(one_b),
                library.export(one_x),
                options,
                library.stream(device),
                progress,
            )
            for one_b, one_x in zip(bs, xs, strict=True)
        ]
        worst = max(results, key=_badness)
        return Solution(
            x=xs[0] if b.ndim == 1 else xs.T,
            converged=worst.status == "converged",
            status=worst.status,
            iterations=sum(result.iterations for result in results),
            residual=worst.residual,
            method=worst.method,
            preconditioner=worst.preconditioner,
            message=worst.message,
            normal_residual=worst.normal_residual,
            method_reason=worst.method_reason,
            preconditioner_reason=worst.preconditioner_reason,
            seconds=sum(result.seconds for result in results),
            setup_seconds=sum(result.setup_seconds for result in results),
        )


def solve(
    A: Sparse,
    b: Array,
    *,
    x0: Array | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    maxiter: int | None = None,
    method: str | None = None,
    preconditioner: str | None = None,
    restart: int | None = None,
    block_rows: int | None = None,
    coordinates: Array | None = None,
    progress: Progress | None = None,
    device: object = None,
    threads: int = 0,
) -> Solution:
    """Solve ``A x = b``, or for a rectangular A the least-squares problem.

    Tamis chooses a method and a preconditioner from the matrix, and moves on from those that fail.
    A failure raises nothing, so check ``converged``. Ctrl-C stops the solve.

    Parameters
    ----------
    A, device, threads
        As for :func:`plan`.
    b
        A vector, or one in each column.
    x0
        The first guess; by default, zero.
    rtol, atol
        The solve ends when ``|b - A x|`` is below ``rtol * |b|`` or ``atol``. By default, rtol is
        1e-8 in double precision and 1e-5 in single.
    maxiter
        For all attempts together.
    method
        ``"cg"``, ``"minres"``, ``"bicgstab"``, ``"gmres"`` or ``"lsmr"``, to fix the choice.
    preconditioner
        ``"multigrid"``, ``"ilu"``, ``"ilut"``, ``"jacobi"``, ``"block-jacobi"``, ``"chebyshev"``
        or ``"none"``, to fix the choice.
    restart, block_rows, coordinates
        For GMRES, for :func:`block_jacobi` and for :func:`multigrid`.
    progress
        Called for each iteration, with the count and the estimated relative residual.

    Examples
    --------
    >>> A = tamis.read("gen:stencil7:10")
    >>> result = tamis.solve(A, A @ np.ones(1000))
    >>> result.converged, result.method, bool(np.allclose(result.x, 1))
    (True, 'cg', True)
    """
    library = library_of(b)
    matrix = borrow(A, device, threads, at_least=library.dtype(library.dense(b)))
    solver = Solver(
        matrix,
        method=method,
        preconditioner=preconditioner,
        restart=restart,
        block_rows=block_rows,
        coordinates=coordinates,
    )
    return solver.solve(b, x0=x0, rtol=rtol, atol=atol, maxiter=maxiter, progress=progress)
