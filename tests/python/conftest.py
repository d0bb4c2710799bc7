"""The libraries and devices that each test runs on, and matrices to try."""

import importlib
import os
from dataclasses import dataclass

import numpy as np
import pytest
import scipy.sparse

import tamis


def needs(module=None, gpu=False):
    """Skip a test that can't run here. With TAMIS_REQUIRE_GPU=1, fail it."""
    stop = pytest.fail if os.environ.get("TAMIS_REQUIRE_GPU") == "1" else pytest.skip
    if gpu and not tamis.gpu_available():
        stop(f"no GPU: {tamis.why_no_gpu()}")
    try:
        return module and importlib.import_module(module)
    except ImportError:
        stop(f"{module} is not installed")


@dataclass
class Side:
    """Turns SciPy's and NumPy's objects into a library's own, and back."""

    library: str
    on: str
    device: str | None = None
    """What a call needs in order to run on that device."""

    def array(self, array):
        array = np.asarray(array)
        if self.library == "torch":
            return needs("torch").tensor(array, device=self.on)
        return needs("cupy").asarray(array) if self.library == "cupy" else array

    def matrix(self, matrix):
        if self.library == "numpy":
            return matrix
        csr = scipy.sparse.csr_array(matrix)
        values, columns, offsets = map(self.array, (csr.data, csr.indices, csr.indptr))
        if self.library == "torch":
            return needs("torch").sparse_csr_tensor(offsets, columns, values, csr.shape)
        return needs("cupyx.scipy.sparse").csr_matrix((values, columns, offsets), shape=csr.shape)

    def host(self, array):
        """Also checks that a result is of the kind that went in."""
        assert type(array) is type(self.array([0]))
        if self.library == "torch":
            assert array.device.type == self.on
            return array.numpy(force=True)
        return array.get() if self.library == "cupy" else array


SIDES = {
    "numpy": Side("numpy", "cpu"),
    "numpy-to-gpu": Side("numpy", "cuda", "cuda"),
    "torch-cpu": Side("torch", "cpu"),
    "torch-gpu": Side("torch", "cuda"),
    "cupy": Side("cupy", "cuda"),
}


@pytest.fixture(params=SIDES)
def side(request):
    chosen = SIDES[request.param]
    needs(chosen.library, gpu=chosen.on == "cuda")
    return chosen


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def random_values(rng, shape, dtype=np.float64):
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def random_matrix(rng, rows, cols, dtype=np.float64):
    return scipy.sparse.csr_array(
        random_values(rng, (rows, cols), dtype) * (rng.random((rows, cols)) < 0.2)
    )


def laplacian(side=8, dtype=np.float64):
    return tamis.read(f"gen:stencil7:{side}").astype(dtype)


def convection(side=8):
    a = laplacian(side)
    return scipy.sparse.csr_array(a + 0.5 * scipy.sparse.triu(a, 1))


def assert_near(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    bound = 100 * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=bound)


def residual(a, x, b):
    return np.linalg.norm(b - a @ x) / np.linalg.norm(b)
