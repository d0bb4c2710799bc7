"""What Tamis needs of NumPy with SciPy, of CuPy and of PyTorch.

CuPy and PyTorch are looked for only among the modules that the caller has imported.
"""

import copy
import functools
import sys
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse

from . import _core

Array: TypeAlias = Any
"""A dense array of any of the libraries."""
Sparse: TypeAlias = Any
"""A matrix of any of the libraries, in any format."""
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Csr: TypeAlias = tuple[Shape, Array, Array, Array]
"""The shape, row offsets, columns and values."""
UsualProduct: TypeAlias = tuple[Shape, DType, int, int, _core.Product]
"""The shape, type and device of x, the length of y, and the product."""

HOST = -1
"""In place of a GPU's number."""


class NumPy:
    """Also takes whatever ``numpy.asarray`` does."""

    def dense(self, array: Array) -> Array:
        return np.asarray(array)

    def device(self, array: Array) -> int:
        return HOST

    def stream(self, device: int) -> int:
        return 0

    def dtype(self, array: Array) -> DType:
        return array.dtype  # type: ignore[no-any-return]

    def cast(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype, copy=False)

    def packed(self, array: Array) -> Array:
        """Return the array if it is row-major, and otherwise a copy that is."""
        return array if array.flags.c_contiguous and array.flags.aligned else array.copy()

    def is_column_major(self, array: Array) -> bool:
        return bool(array.flags.f_contiguous and not array.flags.c_contiguous)

    def empty(self, shape: Shape, dtype: DType, device: int) -> Array:
        return np.empty(shape, dtype)

    def quick_product(self, x: Array, usual: UsualProduct) -> Array | None:
        """Multiply a vector that needs no conversion, and return None for any other."""
        shape, dtype, device, rows, apply = usual
        if (
            type(x) is not np.ndarray
            or x.dtype is not dtype
            or x.shape != shape
            or device != HOST
            or not x.flags.carray
        ):
            return None
        y = np.empty(rows, dtype)
        apply.to_arrays(x, y, 0)
        return y

    def export(self, array: Array) -> Any:
        """Return what the core reads by DLPack, without a copy or a wait."""
        return array

    def on_host(self, array: Array) -> Array:
        return array

    def is_sparse(self, matrix: Sparse) -> bool:
        return bool(scipy.sparse.issparse(matrix))

    def has_own_order(self, matrix: Sparse) -> bool:
        """Whether it keeps a vector of values whose order may differ from that of CSR."""
        return self.is_sparse(matrix) and matrix.format != "csr"

    def csr(self, matrix: Sparse) -> Csr:
        if not self.is_sparse(matrix):
            matrix = np.asarray(matrix)
        require_two_dimensions(matrix.shape)
        if getattr(matrix, "format", None) != "csr":
            _check_before_conversion(matrix)
            matrix = scipy.sparse.csr_array(matrix)
        entries = matrix.nnz
        return matrix.shape, matrix.indptr, matrix.indices[:entries], matrix.data[:entries]

    def sparse(self, csr: Csr) -> Sparse:
        shape, offsets, columns, values = csr
        return scipy.sparse.csr_array((values, columns, offsets), shape=shape)


class CuPy(NumPy):
    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self._array = self._cupy.ndarray
        self._current_stream = self._cupy.cuda.get_current_stream
        self._current_device = self._cupy.cuda.runtime.getDevice

    def dense(self, array: Array) -> Array:
        return array

    def device(self, array: Array) -> int:
        return array.data.device_id  # type: ignore[no-any-return]

    def stream(self, device: int) -> int:
        return self._current_stream(device).ptr  # type: ignore[no-any-return]

    def packed(self, array: Array) -> Array:
        return self._cupy.ascontiguousarray(array)

    def empty(self, shape: Shape, dtype: DType, device: int) -> Array:
        if self._current_device() == device:
            return self._cupy.ndarray(shape, dtype)
        with self._cupy.cuda.Device(device):
            return self._cupy.ndarray(shape, dtype)

    def quick_product(self, x: Array, usual: UsualProduct) -> Array | None:
        shape, dtype, device, rows, apply = usual
        if (
            type(x) is not self._array
            or x.dtype is not dtype
            or x.shape != shape
            or x.strides[0] != x.itemsize
            or not x.data.device_id == device == self._current_device()
        ):
            return None
        y = self._array(rows, dtype)
        apply.to_addresses(x.data.ptr, y.data.ptr, self._current_stream(device).ptr)
        return y

    def export(self, array: Array) -> Any:
        return array.__dlpack__(stream=-1)

    def on_host(self, array: Array) -> Array:
        return array.get()

    def is_sparse(self, matrix: Sparse) -> bool:
        return not isinstance(matrix, self._cupy.ndarray)

    def csr(self, matrix: Sparse) -> Csr:
        require_two_dimensions(matrix.shape)
        layout = getattr(matrix, "format", None)
        # CuPy's own conversion would write out of bounds.
        if layout == "coo":
            _require_inside(matrix.shape, (matrix.row, matrix.col))
        elif layout == "csc":
            _require_inside(matrix.shape, (matrix.indices,))
        matrix = matrix.tocsr() if self.is_sparse(matrix) else self._csr_matrix(matrix)
        return matrix.shape, matrix.indptr, matrix.indices, matrix.data

    def sparse(self, csr: Csr) -> Sparse:
        shape, offsets, columns, values = csr
        return self._csr_matrix((values, columns, offsets), shape=shape)

    def _csr_matrix(self, *args: Any, **kwargs: Any) -> Sparse:
        import cupyx.scipy.sparse

        return cupyx.scipy.sparse.csr_matrix(*args, **kwargs)


class PyTorch(NumPy):
    def __init__(self) -> None:
        torch = self._torch = sys.modules["torch"]
        names = [
            "bool",
            "uint8",
            "uint16",
            "uint32",
            "int8",
            "int16",
            "int32",
            "int64",
            "float16",
            "float32",
            "float64",
            "complex64",
            "complex128",
        ]
        self._own_types = {np.dtype(name): getattr(torch, name) for name in names}
        self._numpy_types = {own: dtype for dtype, own in self._own_types.items()}
        self._devices = functools.cache(
            lambda number: torch.device("cpu" if number == HOST else number)
        )
        self._tensor = torch.Tensor
        self._to_dlpack = torch.utils.dlpack.to_dlpack

    def dense(self, array: Array) -> Array:
        if array.dtype is self._torch.bfloat16:  # NumPy has no such type, and float16 overflows.
            return array.float()
        if array.is_conj() or array.is_neg():
            return array.resolve_conj().resolve_neg()
        return array

    def device(self, array: Array) -> int:
        if array.is_cuda or array.is_cpu:
            return array.get_device()  # type: ignore[no-any-return]
        raise ValueError(f"Tamis runs on the CPU and on CUDA, and not on {array.device}")

    def stream(self, device: int) -> int:
        # The public way makes an object, which takes longer than a small product.
        return 0 if device == HOST else self._torch._C._cuda_getCurrentRawStream(device)

    def dtype(self, array: Array) -> DType:
        try:
            return self._numpy_types[array.dtype]
        except KeyError:
            raise TypeError(f"Tamis doesn't take {array.dtype}") from None

    def cast(self, array: Array, dtype: DType) -> Array:
        return array.to(self._own_types[dtype])

    def packed(self, array: Array) -> Array:
        return array.contiguous()

    def is_column_major(self, array: Array) -> bool:
        return not array.is_contiguous() and bool(array.T.is_contiguous())

    def empty(self, shape: Shape, dtype: DType, device: int) -> Array:
        return self._torch.empty(shape, dtype=self._own_types[dtype], device=self._devices(device))

    def quick_product(self, x: Array, usual: UsualProduct) -> Array | None:
        shape, dtype, device, rows, apply = usual
        if (
            type(x) is not self._tensor
            or x.dtype is not self._own_types[dtype]
            or x.shape != shape
            or not (x.is_cpu if device == HOST else x.get_device() == device)
            or not x.is_contiguous()
            or x.requires_grad
            or x.is_conj()
            or x.is_neg()
        ):
            return None
        y = x.new_empty(rows)
        apply.to_addresses(x.data_ptr(), y.data_ptr(), self.stream(device))
        return y

    def export(self, array: Array) -> Any:
        return self._to_dlpack(array)

    def on_host(self, array: Array) -> Array:
        return array.cpu()

    def is_sparse(self, matrix: Sparse) -> bool:
        return bool(matrix.layout != self._torch.strided)

    def has_own_order(self, matrix: Sparse) -> bool:
        if matrix.layout == self._torch.sparse_coo:
            return not matrix.is_coalesced()
        return bool(matrix.layout not in (self._torch.strided, self._torch.sparse_csr))

    def csr(self, matrix: Sparse) -> Csr:
        require_two_dimensions(matrix.shape)
        matrix = matrix.detach()
        if matrix.layout != self._torch.sparse_csr:
            matrix = coalesced(matrix).to_sparse_csr()
        return (
            tuple(matrix.shape),
            matrix.crow_indices(),
            matrix.col_indices(),
            self.dense(matrix.values()),
        )

    def sparse(self, csr: Csr) -> Sparse:
        shape, offsets, columns, values = csr
        return self._torch.sparse_csr_tensor(
            offsets, columns, values, shape, check_invariants=False
        )


Library: TypeAlias = NumPy

_of_type: dict[type, Library] = {}


def library_of(value: object) -> Library:
    library = _of_type.get(type(value))
    if library is None:
        packages = {base.__module__.partition(".")[0] for base in type(value).__mro__}
        kind = PyTorch if "torch" in packages else CuPy if packages & {"cupy", "cupyx"} else NumPy
        known = (each for each in list(_of_type.values()) if type(each) is kind)
        library = _of_type[type(value)] = next(known, None) or kind()
    return library


def require_two_dimensions(shape: Shape) -> None:
    if len(shape) != 2:
        raise ValueError(f"a matrix must have two dimensions, but the shape is {tuple(shape)}")


def _check_before_conversion(matrix: Sparse) -> None:
    """SciPy's conversions trust indices, and write outside their arrays if one is wrong."""
    if hasattr(matrix, "check_format"):
        copy.copy(matrix).check_format(full_check=True)  # It may replace the arrays.
    elif getattr(matrix, "format", None) == "coo":
        _require_inside(matrix.shape, (matrix.row, matrix.col))


def coalesced(tensor: Sparse) -> Sparse:
    """Return it in sorted COO with no repeats. PyTorch's conversions trust indices too."""
    coo = tensor.to_sparse_coo()
    _require_inside(coo.shape, coo._indices())
    return coo.coalesce()


def _require_inside(shape: Shape, coordinates: Array) -> None:
    for name, count, indices in zip(("row", "column"), shape, coordinates, strict=False):
        for index in (int(indices.min()), int(indices.max())) if len(indices) else ():
            if not 0 <= index < count:
                raise ValueError(f"an entry has {name} {index}, but the matrix has {count} {name}s")


def device_name(device: int) -> str:
    return "cpu" if device == HOST else f"cuda:{device}"


def place_of(array: Array) -> _core.Place:
    library = library_of(array)
    device = library.device(array)
    return _core.Place(device, library.stream(device))
