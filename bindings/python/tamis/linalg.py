"""Iterative solvers with the signatures and results of ``scipy.sparse.linalg``.

``A`` and ``M`` may be matrices of SciPy, CuPy or PyTorch, plans, Tamis's preconditioners, or any
``LinearOperator``. The solve runs where A is. ``info`` is 0 only if x itself meets the tolerance;
otherwise x is the best that was found, and ``info`` is the count of iterations, or -10 after a
breakdown.
"""

import sys
import warnings
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core
from ._libraries import HOST, Array, DType, Library, device_name, library_of
from ._matrices import working_type
from ._plan import Plan, plan
from ._preconditioners import Preconditioner
from ._solve import Progress, first_guess, settings_of

__all__ = ["bicgstab", "cg", "gmres", "minres"]

Callback: TypeAlias = Callable[[Any], object]
_Method: TypeAlias = _core.Cg | _core.Bicgstab | _core.Gmres | _core.Minres
_BREAKDOWN = -10


class _Relay:
    """Lets the core call a Python function on a vector: it fills ``new_input()``, then calls."""

    def __init__(
        self, system: "_System", function: Callable[[Array], Array], *, gives_vector: bool = True
    ) -> None:
        self._system, self._function, self._gives_vector = system, function, gives_vector
        self._input: Array = None

    def new_input(self) -> Any:
        system = self._system
        self._input = system.library.empty((system.size,), system.dtype, system.device)
        return system.library.export(self._input)

    def call(self) -> Any:
        result = self._function(self._input)
        if not self._gives_vector:
            return None
        library = library_of(result)
        result = library.dense(result).reshape(-1)
        if not np.can_cast(library.dtype(result), self._system.dtype, "same_kind"):
            raise TypeError(
                f"an operator gave {library.dtype(result)} in a solve of {self._system.dtype}"
            )
        return library.export(library.packed(library.cast(result, self._system.dtype)))


def _as_operator(matrix: Any, device: object = None) -> Any:
    return matrix if hasattr(matrix, "matvec") else plan(matrix, device=device)


class _System:
    """The arguments that all the methods share, checked as SciPy checks them."""

    def __init__(self, A: Any, b: Array, x0: Array | None, M: Any) -> None:
        self.library: Library = library_of(b)
        b = self.library.dense(b)
        self.device = self.library.device(b)
        self.A = _as_operator(A)
        if len(self.A.shape) != 2:
            raise ValueError(f"expected 2-D operator, but got shape={self.A.shape}")
        self.size: int = self.A.shape[0]
        if self.A.shape[1] != self.size:
            raise ValueError(f"expected square matrix, but got shape={self.A.shape}")
        self._require_vector("b", b)
        self.runs_on = self.device
        if isinstance(self.A, Plan):
            self.A._devices.require(self.device)
            self.runs_on = self.A._devices.runs_on

        self.M = (
            None
            if M is None
            else _as_operator(M, device_name(self.runs_on) if self.device == HOST else None)
        )
        if self.M is not None and tuple(self.M.shape) != tuple(self.A.shape):
            raise ValueError("matrix and preconditioner have different shapes")
        dtypes = (getattr(self.A, "dtype", None), self.library.dtype(b))
        self.dtype: DType = working_type(
            *(np.dtype(dtype) for dtype in dtypes if dtype is not None)
        )
        self.b = self.library.packed(self.library.cast(b.reshape(-1), self.dtype))

        if isinstance(x0, str):
            if x0 != "Mb":
                raise ValueError(f"x0 must be an array or 'Mb', and not {x0!r}")
            x0 = self.b if self.M is None else self.M.matvec(self.b)
        if x0 is not None:
            x0 = library_of(x0).dense(x0)
            self._require_vector("x0", x0)
            x0 = x0.reshape(-1)
        self.x = first_guess(x0, self.library, (self.size,), self.dtype, self.device)

    def _require_vector(self, name: str, vector: Array) -> None:
        if tuple(vector.shape) not in ((self.size,), (self.size, 1)):
            raise ValueError(
                f"shapes of A {self.A.shape} and {name} {tuple(vector.shape)} are incompatible"
            )

    def _operand(self, operator: Any) -> object:
        """Return what the core applies: its own object where that suits, or else a relay."""
        if (
            isinstance(operator, Plan | Preconditioner)
            and operator._devices.runs_on == self.runs_on
        ):
            if isinstance(operator, Preconditioner) and operator.dtype == self.dtype:
                return operator._core
            if isinstance(operator, Plan) and np.can_cast(operator._packed.dtype, self.dtype):
                return operator._packed.core, operator._operation
        return _Relay(self, operator.matvec)

    def solve(
        self,
        method: _Method,
        rtol: float,
        atol: float,
        maxiter: int,
        callback: Callback | None,
        progress: Progress | None = None,
    ) -> tuple[Array, int]:
        if atol is None or isinstance(atol, str) or atol < 0:
            raise ValueError(
                f"invalid `atol`={atol}; if set, `atol` must be a real, non-negative number."
            )
        a = self._operand(self.A)
        if isinstance(a, _Relay):
            self.runs_on = self.device
        result = _core.iterate(
            a,
            method,
            None if self.M is None else self._operand(self.M),
            self.library.export(self.b),
            self.library.export(self.x),
            settings_of(
                rtol=min(float(rtol), sys.float_info.max),
                atol=min(float(atol), sys.float_info.max),
                maxiter=int(min(maxiter, sys.maxsize)),
            ),
            _core.Place(self.device, self.library.stream(self.device)),
            progress,
            None if callback is None else _Relay(self, callback, gives_vector=False),
        )
        if result.status == "converged":
            return self.x, 0
        return self.x, _BREAKDOWN if result.status == "breakdown" else max(result.iterations, 1)


def cg(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Array, int]:
    """Solve a Hermitian positive definite system by conjugate gradients.

    ``callback`` gets x after each iteration, which makes a GPU wait each time.

    >>> A = tamis.read("gen:stencil7:20")
    >>> x, info = tamis.linalg.cg(A, A @ np.ones(8000), rtol=1e-10, M=tamis.multigrid(A))
    >>> info, bool(np.allclose(x, 1))
    (0, True)
    """
    system = _System(A, b, x0, M)
    limit = 10 * system.size if maxiter is None else maxiter
    return system.solve(_core.Cg(allow_indefinite=True), rtol, atol, limit, callback)


def bicgstab(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
) -> tuple[Array, int]:
    """Solve a general square system by BiCGSTAB.

    >>> x, info = tamis.linalg.bicgstab([[2.0, 1.0], [0.0, 1.0]], [3.0, 1.0])
    >>> info, x.round(6).tolist()
    (0, [1.0, 1.0])
    """
    system = _System(A, b, x0, M)
    limit = 10 * system.size if maxiter is None else maxiter
    return system.solve(_core.Bicgstab(), rtol, atol, limit, callback)


def gmres(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    callback_type: Literal["x", "pr_norm", "legacy"] | None = None,
) -> tuple[Array, int]:
    """Solve a general square system by GMRES, restarted every 20 iterations by default.

    ``maxiter`` counts restarts, or iterations if there is a ``"legacy"`` callback. With
    ``callback_type="x"``, the callback gets x at each restart. Otherwise it gets the relative
    residual of each iteration, which here is not preconditioned.

    >>> residuals = []
    >>> A, b = np.diag([1.0, 2.0]), np.ones(2)
    >>> x, info = tamis.linalg.gmres(A, b, callback=residuals.append, callback_type="pr_norm")
    >>> info, len(residuals)
    (0, 2)
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"Unknown callback_type: {callback_type!r}")
    if callback is not None and callback_type is None:
        message = "gmres called without specifying `callback_type`, whose default SciPy will change"
        warnings.warn(message, DeprecationWarning, stacklevel=2)
    system = _System(A, b, x0, M)
    restart = min(20 if restart is None else restart, max(system.size, 1))
    is_legacy = callback is not None and callback_type in (None, "legacy")
    each = 1 if is_legacy else restart
    limit = each * (10 * system.size if maxiter is None else maxiter)
    method = _core.gmres(restart, M._name if isinstance(M, Preconditioner) else "")
    if callback is None or callback_type == "x":
        x, info = system.solve(method, rtol, atol, limit, callback)
    else:
        x, info = system.solve(
            method,
            rtol,
            atol,
            limit,
            None,
            lambda _, residual: callback(np.float64(residual)),
        )
    return x, -(-info // each) if info > 0 else info


class _Shifted:
    def __init__(self, A: Any, shift: float) -> None:
        self.shape, self.dtype = A.shape, getattr(A, "dtype", None)
        self.matvec = lambda x: A.matvec(x) - shift * x


def _require_hermitian(system: _System, operator: Any, name: str) -> None:
    once = operator.matvec(system.b)
    square, other = (
        complex((u.conj() * v).sum()) for u, v in ((once, once), (system.b, operator.matvec(once)))
    )
    epsilon = float(np.finfo(system.dtype).eps)
    if abs(square - other) > (abs(square) + epsilon) * epsilon ** (1 / 3):
        raise ValueError(f"non-symmetric {name}")


def minres(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    show: bool = False,
    check: bool = False,
) -> tuple[Array, int]:
    """Solve ``(A - shift I) x = b`` by MINRES, for a Hermitian A that may be indefinite.

    ``rtol`` is on ``|b - A x| / |b|``, as in the other methods, which is stricter than SciPy's.

    >>> x, info = tamis.linalg.minres(np.diag([1.0, -2.0]), [1.0, 1.0])
    >>> info, x.round(6).tolist()
    (0, [1.0, -0.5])
    """
    system = _System(_Shifted(_as_operator(A), shift) if shift != 0 else A, b, x0, M)
    for operator, name in ((system.A, "matrix"), (system.M, "preconditioner")):
        if check and operator is not None:
            _require_hermitian(system, operator, name)
    report = (lambda count, residual: print(f"{count:8} {residual:10.3e}")) if show else None
    limit = 5 * system.size if maxiter is None else maxiter
    return system.solve(_core.Minres(), rtol, 0.0, limit, callback, report)
