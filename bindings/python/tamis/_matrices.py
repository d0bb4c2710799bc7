"""Matrices on their way into and out of the core, their files, and their product."""

import os
import re
from dataclasses import dataclass

import numpy as np

from . import _core
from ._libraries import HOST, Array, Csr, DType, Library, Sparse, device_name, library_of


def working_type(*dtypes: DType) -> DType:
    """Return the type in which Tamis computes what NumPy would give as that of these."""
    dtype = np.result_type(*dtypes)
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    if dtype.kind not in "fc" or np.finfo(dtype).bits > 64:
        raise TypeError(f"Tamis computes in single or double precision, and not in {dtype}")
    return np.result_type(dtype, np.float32)


def require_exact_product(total: float, right: Array) -> None:
    """Check a product of integers, given the sum of the sizes of the left one's entries."""
    if 0 not in right.shape and float(abs(right).max()) * total >= 2**53:
        raise OverflowError(
            "a product of integers is computed in double precision, which may not hold this one; "
            "convert an operand to float to accept rounding"
        )


def as_result(computed: Array, dtype: DType) -> Array:
    """Convert from the working type. Integers wrap around, as NumPy's do."""
    library = library_of(computed)
    if dtype.kind in "iu":
        computed = library.cast(computed, np.dtype(np.int64))
    return library.cast(computed, dtype)


def parse_device(device: object) -> int:
    """Return the number of the GPU that is named, as in PyTorch, or HOST."""
    match = re.fullmatch(r"cpu|cuda(?::(\d{1,4}))?", str(device))
    if match is None:
        raise ValueError(f"device must be 'cpu', 'cuda' or 'cuda:N', and not {device!r}")
    if match[0] == "cpu":
        return HOST
    if (reason := _core.why_no_gpu()) is not None:
        raise RuntimeError(f"no GPU can be used: {reason}")
    return _core.current_device() if match[1] is None else int(match[1])


@dataclass(frozen=True)
class Devices:
    """An object takes arrays that are where it runs, or where its matrix came from."""

    runs_on: int
    source: int

    def require(self, device: int) -> None:
        if device not in (self.runs_on, self.source):
            raise ValueError(
                f"the array is on {device_name(device)}, but the matrix is on "
                f"{device_name(self.runs_on)}; move one of them"
            )


@dataclass(frozen=True)
class Borrowed:
    """A caller's matrix as the core sees it, and where work on it should run."""

    core: _core.Matrix
    library: Library
    given_type: DType
    values: Array
    was_reordered: bool
    devices: Devices
    place: _core.Place

    @property
    def dtype(self) -> DType:
        return np.dtype(self.core.value_type.name)

    def pattern_hash(self) -> int:
        return self.core.pattern_hash(self.place)


def borrow(
    matrix: Sparse,
    device: object = None,
    threads: int = 0,
    *,
    at_least: DType | None = None,
    wide: bool = False,
) -> Borrowed:
    """Copy only what is not CSR, is of another type, or is on a GPU with ``device="cpu"``."""
    if hasattr(matrix, "matvec"):
        raise TypeError("this needs the matrix itself, and not an operator or a plan")
    library = library_of(matrix)
    shape, *arrays = library.csr(matrix)
    was_reordered = library.has_own_order(matrix)
    source = library.device(arrays[0])
    runs_on = (
        source if device is None or (device == "cuda" and source != HOST) else parse_device(device)
    )
    if runs_on == HOST and source != HOST:
        arrays, source = [library.on_host(array) for array in arrays], HOST
        library = library_of(arrays[0])
    elif source not in (HOST, runs_on):
        Devices(runs_on, runs_on).require(source)

    *indices, values = arrays
    given_type = library.dtype(values)
    dtype = working_type(given_type, given_type if at_least is None else at_least)
    values = library.packed(library.cast(values, dtype))
    narrow = not wide and all(library.dtype(array) == np.int32 for array in indices)
    index_type = np.dtype(np.int32 if narrow else np.int64)
    offsets, columns = (library.packed(library.cast(array, index_type)) for array in indices)
    core = _core.Matrix.borrow(
        (shape[0], shape[1]),
        library.export(offsets),
        library.export(columns),
        library.export(values),
    )
    place = _core.Place(runs_on, library.stream(source), threads)
    return Borrowed(
        core, library, given_type, values, was_reordered, Devices(runs_on, source), place
    )


def new_values(
    given: Sparse | Array, dtype: DType, devices: Devices, pattern_hash: int, was_reordered: bool
) -> Array:
    """Return the values of a matrix with that pattern, or an array of them, for the core."""
    library = library_of(given)
    if library.is_sparse(given):
        matrix = borrow(given)
        if pattern_hash not in (0, matrix.pattern_hash()):
            raise ValueError("the new matrix has its entries in other places than the first one")
        given = matrix.values
    elif was_reordered:
        raise ValueError(
            "the first matrix was not in CSR, so the order of a vector of values is unclear; "
            "give a sparse matrix, or start from CSR"
        )
    values = library.dense(given)
    devices.require(library.device(values))
    if values.ndim != 1:
        raise ValueError("new values must be a sparse matrix, or a vector in the order of CSR")
    if not np.can_cast(library.dtype(values), dtype, "same_kind"):
        raise TypeError(f"values of type {library.dtype(values)} don't fit a matrix of {dtype}")
    return library.packed(library.cast(values, dtype))


def _copy_out(matrix: _core.Matrix, library: Library, device: int, place: _core.Place) -> Csr:
    index_type = np.dtype(np.int64 if matrix.has_wide_indices else np.int32)
    offsets = library.empty((matrix.shape[0] + 1,), index_type, device)
    columns = library.empty((matrix.entries,), index_type, device)
    values = library.empty((matrix.entries,), np.dtype(matrix.value_type.name), device)
    matrix.copy_out(library.export(offsets), library.export(columns), library.export(values), place)
    return matrix.shape, offsets, columns, values


def read(path: str | os.PathLike[str]) -> Sparse:
    """Read a matrix as a SciPy ``csr_array`` of doubles or complex doubles.

    The file is Matrix Market or SciPy's ``.npz``, and may be compressed or inside an archive. A
    string that begins with ``gen:`` names a generated matrix.

    >>> tamis.read("gen:stencil7:4").shape
    (64, 64)
    """
    generated = isinstance(path, str) and path.startswith("gen:")
    if not generated:
        os.stat(path)  # for FileNotFoundError and its kin
    return library_of(None).sparse(_core.Matrix.read(path, generated))


def write(path: str | os.PathLike[str], A: Sparse) -> None:
    """Write a Matrix Market file that reads back exactly, compressed if its name ends in ``.gz``.

    >>> tamis.write(folder / "eye.mtx.gz", scipy.sparse.eye_array(3) / 3)
    >>> float(tamis.read(folder / "eye.mtx.gz")[2, 2]) == 1 / 3
    True
    """
    borrow(A, "cpu", at_least=np.dtype(np.float64)).core.write(path)


def multiply(A: Sparse, B: Sparse, *, device: object = None) -> Sparse:
    """Return the sparse product ``A @ B`` in CSR, as a matrix of A's library.

    Its columns are sorted, and an entry whose terms cancel stays stored.

    >>> A = scipy.sparse.csr_array([[1.0, 2.0], [0.0, 3.0]])
    >>> tamis.multiply(A, A).toarray().tolist()
    [[1.0, 8.0], [0.0, 9.0]]
    """
    left, right = borrow(A, device), borrow(B, device)
    left.devices.require(right.devices.source)
    wanted = np.result_type(left.given_type, right.given_type)
    if wanted.kind in "biu":
        require_exact_product(float(abs(left.values).sum()), right.values)
    wide = left.core.has_wide_indices or right.core.has_wide_indices
    if (left.dtype, left.core.has_wide_indices) != (right.dtype, right.core.has_wide_indices):
        left, right = (borrow(one, device, at_least=wanted, wide=wide) for one in (A, B))
    product = left.core.times(right.core, left.place)
    shape, offsets, columns, values = _copy_out(
        product, left.library, left.devices.source, left.place
    )
    return left.library.sparse((shape, offsets, columns, as_result(values, wanted)))
