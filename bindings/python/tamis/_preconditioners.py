"""Preconditioners, for Tamis's solvers and SciPy's."""

from typing import Any

import numpy as np

from . import _core
from ._libraries import Array, DType, Library, Sparse, library_of, place_of
from ._matrices import Borrowed, borrow, new_values, working_type
from ._operators import Operator


class Preconditioner(Operator):
    """An approximate inverse of a matrix: ``M @ r`` is near the solution of ``A z = r``.

    It is a SciPy ``LinearOperator``, and holds all that it needs. Threads may share it.
    """

    def __init__(self, matrix: Borrowed, name: str, **settings: Any) -> None:
        super().__init__(matrix.dtype, matrix.core.shape, matrix.devices)
        self._core = _core.Preconditioner.make(matrix.core, matrix.place, name, **settings)
        self._name = name
        self._was_reordered = matrix.was_reordered

    @property
    def report(self) -> _core.MultigridReport | None:
        """Multigrid's levels and complexity; None for any other kind."""
        return self._core.multigrid_report

    def update_values(self, values: Sparse | Array) -> None:
        """Follow a matrix with the same pattern, or, if the first was in CSR, only its values.

        That is quicker than making a new one.

        >>> M = tamis.jacobi(scipy.sparse.eye_array(2, format="csr"))
        >>> M.update_values([2.0, 4.0])
        >>> (M @ np.ones(2)).tolist()
        [0.5, 0.25]
        """
        values = new_values(
            values, self.dtype, self._devices, self._core.pattern_hash, self._was_reordered
        )
        self._core.update_values(library_of(values).export(values), place_of(values).stream)

    def _adjoint_times(self, x: Array) -> Array:
        raise NotImplementedError("a preconditioner has no adjoint")

    def _apply(self, library: Library, x: Array, device: int) -> Array:
        wanted = working_type(self.dtype, library.dtype(x))
        if wanted.kind != self.dtype.kind:
            return self._apply(library, x.real, device) + 1j * self._apply(library, x.imag, device)
        columns = library.packed(library.cast(x[None] if x.ndim == 1 else x.T, self.dtype))
        results = library.empty(tuple(columns.shape), self.dtype, device)
        for r, z in zip(columns, results, strict=True):
            self._core.apply(library.export(r), library.export(z), library.stream(device))
        return library.cast(results[0] if x.ndim == 1 else results.T, wanted)


def export_hint(array: Array | None, dtype: DType, matrix: Borrowed) -> Any:
    """Return coordinates or near-null vectors as the core takes them."""
    if array is None:
        return None
    library = library_of(array)
    array = library.dense(array)
    if not np.can_cast(library.dtype(array), dtype, "same_kind"):
        raise TypeError(f"an array of {library.dtype(array)} was given where {dtype} is needed")
    if library is not matrix.library or library.device(array) != matrix.devices.source:
        array = library.on_host(array)
    return library_of(array).export(library_of(array).packed(library_of(array).cast(array, dtype)))


def jacobi(A: Sparse, *, device: object = None, threads: int = 0) -> Preconditioner:
    """Divide by the diagonal. Tamis's solvers do so within their other work, at almost no cost.

    ``A``, ``device`` and ``threads`` are as for :func:`plan`, here and in the other kinds.

    >>> (tamis.jacobi(scipy.sparse.diags_array([2.0, 4.0])) @ np.ones(2)).tolist()
    [0.5, 0.25]
    """
    return Preconditioner(borrow(A, device, threads), "jacobi")


def block_jacobi(
    A: Sparse, block_rows: int = 4, *, device: object = None, threads: int = 0
) -> Preconditioner:
    """Invert the blocks on the diagonal, each of up to 32 rows.

    >>> (tamis.block_jacobi([[0.0, 2.0], [4.0, 0.0]], 2) @ np.ones(2)).tolist()
    [0.25, 0.5]
    """
    return Preconditioner(borrow(A, device, threads), "block-jacobi", block_rows=block_rows)


def ilu(
    A: Sparse, *, keep_order: bool = False, device: object = None, threads: int = 0
) -> Preconditioner:
    """Factor without fill: ILU(0), or IC(0) for a definite Hermitian matrix.

    Rows are eliminated colour by colour, which suits many threads. ``keep_order`` takes them as
    they come, which usually needs fewer iterations.

    >>> A = tamis.read("gen:stencil7:10")
    >>> tamis.linalg.cg(A, np.ones(1000), M=tamis.ilu(A))[1]
    0
    """
    return Preconditioner(borrow(A, device, threads), "ilu", keep_order=keep_order)


def ilut(
    A: Sparse,
    *,
    drop_tolerance: float | None = None,
    max_fill: float | None = None,
    device: object = None,
    threads: int = 0,
) -> Preconditioner:
    """Factor with pivoting and some fill, for a weak or missing diagonal. It isn't Hermitian.

    Entries below ``drop_tolerance`` (1e-4) of their row are dropped, and the factors hold at most
    ``max_fill`` (10) times the matrix's entries.

    >>> (tamis.ilut([[0.0, 2.0], [4.0, 0.0]]) @ np.ones(2)).round(12).tolist()
    [0.25, 0.5]
    """
    settings = {"drop_tolerance": drop_tolerance, "max_fill": max_fill}
    given = {name: value for name, value in settings.items() if value is not None}
    return Preconditioner(borrow(A, device, threads), "ilut", **given)


def multigrid(
    A: Sparse,
    *,
    coordinates: Array | None = None,
    near_null: Array | None = None,
    block_size: int | None = None,
    device: object = None,
    threads: int = 0,
) -> Preconditioner:
    """Build algebraic multigrid, for a matrix from a mesh, a grid or a graph.

    Parameters
    ----------
    coordinates
        For elasticity, a row for each node. A node's unknowns must be consecutive rows of A.
    near_null
        In place of coordinates, columns that A nearly annihilates.
    block_size
        The unknowns of a node, which are otherwise found.

    Examples
    --------
    >>> A = tamis.read("gen:stencil7:20")
    >>> M = tamis.multigrid(A)
    >>> M.report.levels[0].rows
    8000
    >>> scipy.sparse.linalg.cg(A, np.ones(8000), M=M, maxiter=20)[1]
    0
    """
    matrix = borrow(A, device, threads)
    return Preconditioner(
        matrix,
        "multigrid",
        block_rows=block_size,
        coordinates=export_hint(coordinates, np.dtype(np.float64), matrix),
        near_null=export_hint(near_null, matrix.dtype, matrix),
    )
