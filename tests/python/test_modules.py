"""The histogram, median, byte and LZSS modules, beside NumPy and SciPy."""

import numpy as np
import pytest
import scipy.ndimage

import tamis


def test_histograms_and_quantiles(side, rng):
    image = rng.integers(0, 256, (40, 30), np.uint8)
    counts = tamis.histogram(side.array(image)[:, ::2])
    np.testing.assert_array_equal(
        side.host(counts), np.bincount(image[:, ::2].ravel(), minlength=256)
    )
    assert side.host(tamis.quantiles(counts, [0.5])) == np.quantile(
        image[:, ::2], 0.5, method="inverted_cdf"
    )
    for dtype in (np.uint8, np.int16, np.int32, np.float32):
        counts = tamis.histogram(side.array(image.astype(dtype)), 8, (0, 256))
        np.testing.assert_array_equal(side.host(counts), np.histogram(image, 8, (0, 256))[0])


@pytest.mark.parametrize(("border", "mode"), [("replicate", "nearest"), ("reflect", "reflect")])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_median_filter(side, rng, border, mode, dtype):
    image = rng.integers(0, 256, (21, 34)).astype(dtype)
    filtered = tamis.median_filter(side.array(image).T, 5, border)
    np.testing.assert_array_equal(
        side.host(filtered), scipy.ndimage.median_filter(image.T, 5, mode=mode)
    )


def test_bytes(side, rng):
    a, b = rng.integers(0, 256, (2, 3, 101), np.uint8)
    x, y = side.array(a), side.array(b)
    np.testing.assert_array_equal(side.host(tamis.transform_bytes("bit_not", x)), ~a)
    less = tamis.transform_bytes("less", x, y)
    np.testing.assert_array_equal(side.host(tamis.select_bytes(less, x, y)), np.minimum(a, b))
    assert tamis.count_bits(x) == np.unpackbits(a).sum()


def test_lzss(side, rng):
    data = rng.integers(0, 4, 100_000, np.uint8)
    container = tamis.lzss.compress(data, block_bytes=1000)
    assert tamis.lzss.decompress(container) == data.tobytes()
    out = side.array(np.zeros(tamis.lzss.decompressed_size(container), np.uint8))
    tamis.lzss.decompress_into(bytearray(container), out)
    np.testing.assert_array_equal(side.host(out), data)
    assert tamis.lzss.decode(tamis.lzss.encode(data, fill=0), fill=0) == data.tobytes()
    assert tamis.lzss.decompress(tamis.lzss.compress(b"")) == b""


def test_bad_input_is_named():
    image = np.zeros((4, 4), np.uint8)
    for call, error, message in [
        (lambda: tamis.histogram(np.ones(3), 2, (0, 1)), TypeError, "float64"),
        (lambda: tamis.histogram(image, 0, (0, 1)), ValueError, "bins"),
        (lambda: tamis.quantiles(np.ones(3, np.int64), [2]), ValueError, "share"),
        (lambda: tamis.median_filter(image, 4), ValueError, "odd"),
        (lambda: tamis.median_filter(image[0]), ValueError, "two dimensions"),
        (lambda: tamis.transform_bytes("less", image), ValueError, "bit_not, popcount"),
        (lambda: tamis.transform_bytes("less", image, image[1:]), ValueError, "shapes"),
        (lambda: tamis.lzss.decompress(tamis.lzss.compress(b"abc")[:-1]), ValueError, None),
        (lambda: tamis.lzss.decompress_into(tamis.lzss.compress(b"abc"), image), ValueError, "3"),
    ]:
        with pytest.raises(error, match=message):
            call()
