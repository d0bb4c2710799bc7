"""LZSS with the classic tokens: containers of checked blocks, and bare streams.

Input is ``bytes`` or any other contiguous buffer on the host. Damage raises ValueError.
"""

from typing import Any

import numpy as np

from . import _core
from ._libraries import Array, library_of, place_of

__all__ = ["compress", "decode", "decompress", "decompress_into", "decompressed_size", "encode"]

_SPACE = 0x20


def _bytes_of(data: Any) -> Array:
    return np.frombuffer(data, np.uint8)


def compress(data: Any, block_bytes: int = 32 << 10) -> bytes:
    """Pack bytes into a container, whose blocks can be decoded side by side.

    >>> packed = tamis.lzss.compress(b"to be, or not to be" * 100)
    >>> len(packed) < 400, tamis.lzss.decompress(packed)[:5]
    (True, b'to be')
    """
    return _core.lzss_compress(_bytes_of(data), block_bytes)


def decompress(container: Any) -> bytes:
    """Unpack a container on the CPU."""
    return _core.lzss_decompress(_bytes_of(container))


def decompressed_size(container: Any) -> int:
    """Return how many bytes a container unpacks to."""
    return _core.lzss_size(_bytes_of(container))


def decompress_into(container: Any, out: Array) -> None:
    """Unpack a container into a contiguous ``uint8`` array of its size, where that is.

    >>> out = np.empty(3, np.uint8)
    >>> tamis.lzss.decompress_into(tamis.lzss.compress(b"abc"), out)
    >>> out.tolist()
    [97, 98, 99]
    """
    _core.lzss_decompress_into(_bytes_of(container), library_of(out).export(out), place_of(out))


def encode(data: Any, fill: int = _SPACE) -> bytes:
    """Make a bare stream, with no size or checksum. Its ring starts full of the byte ``fill``.

    >>> tamis.lzss.decode(tamis.lzss.encode(b"abcabcabc"))
    b'abcabcabc'
    """
    return _core.lzss_encode(_bytes_of(data), fill)


def decode(stream: Any, fill: int = _SPACE) -> bytes:
    """Decode a bare stream, given its encoder's ``fill``."""
    return _core.lzss_decode(_bytes_of(stream), fill)
