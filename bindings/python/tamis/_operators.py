"""What plans and preconditioners share: being a SciPy LinearOperator for any library's arrays."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from ._libraries import Array, DType, Library, Shape, device_name, library_of
from ._matrices import Devices


def _is_for_scipy(x: object) -> bool:
    """SciPy composes an operator with another, or with a scalar."""
    return isinstance(x, LinearOperator) or np.isscalar(x)


class Operator(LinearOperator):
    """SciPy's own methods would copy every array to NumPy, so those that take one are replaced."""

    def __init__(self, dtype: DType, shape: Shape, devices: Devices) -> None:
        super().__init__(dtype, shape)
        self._devices = devices

    @property
    def device(self) -> str:
        """Where it runs: ``"cpu"`` or ``"cuda:N"``."""
        return device_name(self._devices.runs_on)

    def _apply(self, library: Library, x: Array, device: int) -> Array:
        """Multiply a dense array of the right length on a device that suits."""
        raise NotImplementedError

    def __matmul__(self, x: Array) -> Array:
        if _is_for_scipy(x):
            return super().__matmul__(x)
        library = library_of(x)
        if library.is_sparse(x):
            raise TypeError("this multiplies dense arrays; tamis.multiply takes two sparse ones")
        x = library.dense(x)
        device = library.device(x)
        self._devices.require(device)
        if not 0 < x.ndim <= 2 or x.shape[0] != self.shape[1]:
            raise ValueError(
                f"dimension mismatch: the matrix is {self.shape}, and x is {tuple(x.shape)}"
            )
        return self._apply(library, x, device)

    def __rmatmul__(self, x: Array) -> Array:
        if _is_for_scipy(x):
            return super().__rmatmul__(x)
        x = library_of(x).dense(x)
        return self.T @ x if x.ndim == 1 else (self.T @ x.T).T

    def dot(self, x: Array) -> Array:
        """Return ``self @ x``, or for a scalar the scaled operator."""
        return super().dot(x) if _is_for_scipy(x) else self @ x

    def matvec(self, x: Array) -> Array:
        """Return ``self @ x``."""
        return self @ x

    def rmatvec(self, x: Array) -> Array:
        """Return ``self.H @ x``."""
        return self._adjoint_times(x)

    def _adjoint_times(self, x: Array) -> Array:
        return self._adjoint() @ x

    matmat = _matmat = _matvec = matvec
    rmatmat = _rmatmat = _rmatvec = rmatvec

    def __reduce__(self) -> Any:
        raise TypeError(
            f"a {type(self).__name__} can't be pickled or copied; make another from its matrix"
        )
