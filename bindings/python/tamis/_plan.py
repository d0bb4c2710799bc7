"""The plan: a matrix, packed for fast products."""

import sys
from dataclasses import dataclass

import numpy as np

from . import _core
from ._core import Operation
from ._libraries import Array, DType, Library, Sparse, library_of, place_of
from ._matrices import Devices, as_result, borrow, new_values, require_exact_product, working_type
from ._operators import Operator


@dataclass
class _Packed:
    """What a plan shares with its transposes."""

    core: _core.Plan
    shape: tuple[int, int]
    given_type: DType
    dtype: DType
    devices: Devices
    was_reordered: bool
    total: float
    """Of a matrix of integers, the sum of its entries' sizes."""
    updates: int = 0


class Plan(Operator):
    """A matrix that is packed for products, as :func:`plan` makes it.

    It is a SciPy ``LinearOperator``. It holds its own copy of the matrix, and threads may share it.
    The first product with ``.T`` or ``.H``, with a wider type, or with many more vectors packs the
    matrix again for that purpose.
    """

    def __init__(self, packed: _Packed, operation: Operation = Operation.plain) -> None:
        shape = packed.shape if operation is Operation.plain else packed.shape[::-1]
        super().__init__(packed.given_type, shape, packed.devices)
        self._packed = packed
        self._operation = operation
        self._product = _core.Product(packed.core, operation)
        self._usual = shape[1:], packed.dtype, packed.devices.runs_on, shape[0], self._product

    @property
    def report(self) -> _core.PlanReport:
        """The layouts that were chosen first, and why."""
        return self._packed.core.report

    def update_values(self, values: Sparse | Array) -> None:
        """Take a matrix with the same pattern, or, if the first was in CSR, only its values.

        The plan must have been made with ``changing_values=True``. Its transposes follow.

        >>> plan = tamis.plan(scipy.sparse.eye_array(2, format="csr"), changing_values=True)
        >>> plan.update_values([2.0, 3.0])
        >>> (plan @ np.ones(2)).tolist()
        [2.0, 3.0]
        """
        packed = self._packed
        values = new_values(
            values, packed.dtype, packed.devices, self.report.pattern_hash, packed.was_reordered
        )
        packed.core.update_values(library_of(values).export(values), place_of(values).stream)
        packed.updates += 1

    def __matmul__(self, x: Array) -> Array:
        # The general way takes longer than a small product does.
        y = library_of(x).quick_product(x, self._usual)
        return super().__matmul__(x) if y is None else y

    def _apply(self, library: Library, x: Array, device: int) -> Array:
        if getattr(x, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
            from .torch import matmul

            return matmul(self, x)
        dtype = library.dtype(x)
        packed = self._packed
        if dtype is packed.dtype:
            return self._apply_in(dtype, library, x, device)
        wanted = np.result_type(packed.given_type, dtype)
        dtype = working_type(packed.dtype, wanted)
        x = library.cast(x, dtype)
        if wanted.kind in "biu":
            require_exact_product(packed.total, x)
        return as_result(self._apply_in(dtype, library, x, device), wanted)

    def _apply_in(self, dtype: DType, library: Library, x: Array, device: int) -> Array:
        if x.ndim == 1:
            x = library.packed(x)
            y = library.empty(self.shape[:1], dtype, device)
        elif library.is_column_major(x):
            x = library.packed(x.T).T
            y = library.empty((x.shape[1], self.shape[0]), dtype, device).T
        else:
            x = library.packed(x)
            y = library.empty((self.shape[0], x.shape[1]), dtype, device)
        self._product.to_arrays(library.export(x), library.export(y), library.stream(device))
        return y

    def _turned(self, operation: Operation) -> Operator:
        """Return this plan's transpose or adjoint."""
        if self._operation is Operation.plain:
            return Plan(self._packed, operation)
        plain = Plan(self._packed)
        is_real = self._packed.dtype.kind != "c"
        return plain if is_real or operation is self._operation else _Conjugate(plain)

    def _transpose(self) -> Operator:
        return self._turned(Operation.transpose)

    def _adjoint(self) -> Operator:
        return self._turned(Operation.adjoint)


class _Conjugate(Operator):
    """The transpose of an adjoint."""

    def __init__(self, plain: Plan) -> None:
        super().__init__(plain.dtype, plain.shape, plain._devices)
        self._plain = plain

    def _apply(self, library: Library, x: Array, device: int) -> Array:
        return library.dense((self._plain @ x.conj()).conj())

    def _transpose(self) -> Operator:
        return self._plain._adjoint()

    def _adjoint(self) -> Operator:
        return self._plain._transpose()


def plan(
    A: Sparse,
    *,
    device: object = None,
    vectors: int = 1,
    changing_values: bool = False,
    expected_products: int | None = None,
    threads: int = 0,
) -> Plan:
    """Inspect and pack a matrix once, to multiply by it many times.

    Parameters
    ----------
    A
        A matrix of SciPy, CuPy or PyTorch, in any format.
    device
        ``"cpu"``, ``"cuda"`` or ``"cuda:N"``; by default, where A is. A GPU plan of a host matrix
        also takes host arrays, which it copies there and back.
    vectors
        How many columns the first product will have.
    changing_values
        Whether :meth:`Plan.update_values` will be called.
    expected_products
        With few, packing is quicker and products are slower.
    threads
        Of the CPU; 0 is OpenMP's default.

    Examples
    --------
    >>> plan = tamis.plan(scipy.sparse.csr_array([[1.0, 2.0], [0.0, 3.0]]))
    >>> (plan @ np.array([1.0, 1.0])).tolist()
    [3.0, 3.0]
    >>> (plan.T @ np.eye(2)).tolist()
    [[1.0, 0.0], [2.0, 3.0]]
    """
    matrix = borrow(A, device, threads)
    core = _core.Plan.make(matrix.core, matrix.place, vectors, changing_values, expected_products)
    # New values need not be whole.
    given_type = matrix.dtype if changing_values else matrix.given_type
    total = float(abs(matrix.values).sum()) if given_type.kind in "biu" else 0.0
    return Plan(
        _Packed(
            core,
            matrix.core.shape,
            given_type,
            matrix.dtype,
            matrix.devices,
            matrix.was_reordered,
            total,
        )
    )
