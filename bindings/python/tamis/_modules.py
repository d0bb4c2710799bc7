"""Histograms, the median filter, and operations on bytes. Each runs where its arrays are."""

import enum
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from . import _core
from ._libraries import Array, DType, Shape, library_of, place_of

_Choice = TypeVar("_Choice", bound=enum.Enum)
_COUNT = np.dtype(np.int64)
_BYTE = np.dtype(np.uint8)
_BYTES = (_BYTE,)
_PIXELS = (_BYTE, np.dtype(np.uint16), np.dtype(np.float32))
_WIDE_SAMPLES = tuple(map(np.dtype, ["uint16", "int16", "uint32", "int32", "float32"]))


class _Call:
    """The inputs of a call, which are alike in library, device, type and shape."""

    def __init__(self, types: Sequence[DType], *arrays: Array) -> None:
        library = self._library = library_of(arrays[0])
        first = library.dense(arrays[0])
        self.place = place_of(first)
        self.shape = tuple(first.shape)
        self.inputs = [self._take(types, first)]
        for array in arrays[1:]:
            self.inputs.append(self._take(types, library_of(array).dense(array)))

    def _take(self, types: Sequence[DType], array: Array) -> Any:
        library = self._library
        if library_of(array) is not library or library.device(array) != self.place.device:
            raise ValueError("the arrays must be of one library, and on one device")
        given = library.dtype(array)
        self.dtype = given if given.isnative else given.newbyteorder("=")
        if self.dtype not in types:
            raise TypeError(f"an array is of {given}, and not of {', '.join(map(str, types))}")
        if array.shape != self.shape:
            raise ValueError(f"the shapes {self.shape} and {tuple(array.shape)} differ")
        if not given.isnative:
            array = library.cast(array, self.dtype)
        return library.export(library.packed(array))

    def new_output(self, shape: Shape, dtype: DType) -> tuple[Array, Any]:
        array = self._library.empty(shape, dtype, self.place.device)
        return array, self._library.export(array)


def _choose(choices: type[_Choice], name: str) -> _Choice:
    try:
        return choices[name]
    except KeyError:
        raise ValueError(f"{name!r} is not one of {', '.join(choices.__members__)}") from None


def histogram(
    samples: Array, bins: int | None = None, range: tuple[float, float] | None = None
) -> Array:
    """Count the samples in each of ``bins`` equal parts of ``range``, which excludes its upper end.

    Bytes need neither, and get 256 bins. Other samples are 16- or 32-bit integers, or ``float32``.

    >>> tamis.histogram(np.float32([0.1, 0.2, 0.9, 1.0]), 2, (0, 1)).tolist()
    [2, 1]
    """
    if bins is None and range is None:
        call = _Call(_BYTES, samples)
        counts, out = call.new_output((256,), _COUNT)
        _core.byte_histogram(call.inputs[0], out, call.place)
        return counts
    if bins is None or range is None:
        raise ValueError("give both bins and range, or for bytes neither")
    library = library_of(samples)
    samples = library.dense(samples)
    if library.dtype(samples).itemsize == 1:
        samples = library.cast(samples, np.dtype(np.int16))
    call = _Call(_WIDE_SAMPLES, samples)
    counts, out = call.new_output((bins,), _COUNT)
    _core.histogram(call.inputs[0], range[0], range[1], out, call.place)
    return counts


def quantiles(counts: Array, shares: Sequence[float]) -> Array:
    """Return the bin at each share, from 0 to 1, of a histogram's samples; -1 if it has none.

    >>> tamis.quantiles(np.array([0, 3, 1]), [0, 0.5, 1]).tolist()
    [1, 1, 2]
    """
    call = _Call((_COUNT,), counts)
    bins, out = call.new_output((len(shares),), _COUNT)
    _core.quantiles(call.inputs[0], [float(share) for share in shares], out, call.place)
    return bins


def median_filter(
    image: Array, size: int = 3, border: Literal["replicate", "reflect"] = "replicate"
) -> Array:
    """Replace each pixel by the median of the window around it, whose side is odd and at most 31.

    Pixels are ``uint8``, ``uint16`` or ``float32``. The borders are SciPy's ``"nearest"`` and
    ``"reflect"``.

    >>> tamis.median_filter(np.uint8([[1, 1, 9, 1, 1]])).tolist()
    [[1, 1, 1, 1, 1]]
    """
    call = _Call(_PIXELS, image)
    filtered, out = call.new_output(call.shape, call.dtype)
    _core.median_filter(call.inputs[0], out, size, _choose(_core.Border, border), call.place)
    return filtered


def transform_bytes(operation: str, a: Array, b: Array | None = None) -> Array:
    """Apply an operation to each byte of one array, or to each pair of two.

    For one: bit_not and popcount. For two: bit_and, bit_or, bit_xor, bit_and_not, saturating_add,
    saturating_subtract, min, max, absolute_difference and average; and equal, not_equal, less,
    less_equal, greater and greater_equal, which give 255 or 0.

    >>> tamis.transform_bytes("saturating_add", np.uint8([1, 200]), np.uint8([1, 200])).tolist()
    [2, 255]
    """
    call = _Call(_BYTES, a) if b is None else _Call(_BYTES, a, b)
    result, out = call.new_output(call.shape, _BYTE)
    if b is None:
        _core.transform_one(_choose(_core.UnaryByteOp, operation), call.inputs[0], out, call.place)
    else:
        first, second = call.inputs
        _core.transform_two(_choose(_core.BinaryByteOp, operation), first, second, out, call.place)
    return result


def select_bytes(mask: Array, a: Array, b: Array) -> Array:
    """Take each byte from a where the mask's is not 0, and from b elsewhere.

    >>> tamis.select_bytes(np.uint8([9, 0]), np.uint8([1, 2]), np.uint8([3, 4])).tolist()
    [1, 4]
    """
    call = _Call(_BYTES, mask, a, b)
    result, out = call.new_output(call.shape, _BYTE)
    _core.select_bytes(call.inputs[0], call.inputs[1], call.inputs[2], out, call.place)
    return result


def count_bits(array: Array) -> int:
    """Count the bits that are set in an array of bytes.

    >>> tamis.count_bits(np.uint8([255, 1]))
    9
    """
    call = _Call(_BYTES, array)
    total, out = call.new_output((1,), _COUNT)
    _core.count_bits(call.inputs[0], out, call.place)
    return int(total[0])
