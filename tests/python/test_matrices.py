"""Files, and the sparse product."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import assert_near, random_matrix

import tamis


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex128])
def test_files_read_back_exactly(side, rng, tmp_path, dtype):
    a = random_matrix(rng, 7, 9, dtype)
    path = tmp_path / "größe.mtx.gz"
    tamis.write(path, side.matrix(a))
    assert isinstance(tamis.read(str(path)), scipy.sparse.csr_array)
    np.testing.assert_array_equal(tamis.read(path).toarray(), a.toarray())


def test_scipys_files_are_read(rng, tmp_path):
    a = random_matrix(rng, 7, 9)
    scipy.sparse.save_npz(tmp_path / "a.npz", a.tocsc())
    scipy.io.mmwrite(tmp_path / "a.mtx", a)
    for name in ("a.npz", "a.mtx"):
        assert_near(tamis.read(tmp_path / name).toarray(), a.toarray())


def test_bad_files_raise_the_usual_errors(tmp_path):
    with pytest.raises(FileNotFoundError):
        tamis.read(tmp_path / "missing.mtx")
    with pytest.raises(OSError, match="missing"):
        tamis.write(tmp_path / "missing" / "a.mtx", np.eye(2))
    (tmp_path / "a.mtx").write_bytes(
        b"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 \xff\n"
    )
    with pytest.raises(ValueError, match=r"a\.mtx:3"):
        tamis.read(tmp_path / "a.mtx")
    with pytest.raises((MemoryError, ValueError)):
        tamis.read("gen:stencil7:100000")


@pytest.mark.parametrize("types", [(np.float64, np.float64), (np.float32, np.complex128)])
def test_the_sparse_product(side, rng, types):
    a, b = random_matrix(rng, 20, 30, types[0]), random_matrix(rng, 30, 10, types[1])
    product = tamis.multiply(side.matrix(a), side.matrix(b), device=side.device)
    dense = product.to_dense() if side.library == "torch" else product.toarray()
    assert_near(side.host(dense), (a @ b).toarray())
    with pytest.raises(ValueError, match="30"):
        tamis.multiply(side.matrix(a), side.matrix(a), device=side.device)


def test_the_sparse_product_takes_either_index_width(rng):
    a = random_matrix(rng, 9, 9)
    wide = scipy.sparse.csr_array(
        (a.data, a.indices.astype(np.int64), a.indptr.astype(np.int64)), a.shape
    )
    assert_near(tamis.multiply(a, wide).toarray(), (a @ a).toarray())
    assert tamis.multiply(np.zeros((2, 0)), np.zeros((0, 3))).shape == (2, 3)


@pytest.mark.parametrize("left", [bool, np.int8, np.int64, np.float32])
@pytest.mark.parametrize("right", [bool, np.int8, np.int64])
def test_the_sparse_product_of_integers_is_scipys(left, right):
    a, b = (scipy.sparse.csr_array(np.array([[100, 1], [0, 3]], each)) for each in (left, right))
    np.testing.assert_array_equal(tamis.multiply(a, b).toarray(), (a @ b).toarray(), strict=True)


def test_a_sparse_product_of_integers_is_never_rounded():
    with pytest.raises(OverflowError):
        tamis.multiply([[2**53 + 1]], [[1]])
