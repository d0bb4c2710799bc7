"""Products: every library, type and layout gives what SciPy would."""

import gc
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from conftest import assert_near, laplacian, needs, random_matrix, random_values

import tamis

TYPES = [np.float32, np.float64, np.complex64, np.complex128]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("vectors", [(), (1,), (3,), (40,), (64,), (0,)])
def test_products_and_transposes(side, rng, dtype, vectors):
    a = random_matrix(rng, 30, 20, dtype)
    plan = tamis.plan(side.matrix(a), device=side.device)
    assert (plan.shape, plan.dtype, plan.device[:3]) == (a.shape, a.dtype, side.on[:3])
    for ours, theirs in [
        (plan, a),
        (plan.T, a.T),
        (plan.H, a.conj().T),
        (plan.T.H, a.conj()),
        (plan.H.T.T.H, a),
    ]:
        x = random_values(rng, (theirs.shape[1], *vectors), dtype)
        assert_near(side.host(ours @ side.array(x)), theirs @ x)
    y = random_values(rng, (*vectors, 30), dtype)
    assert_near(side.host(side.array(y) @ plan), y @ a)


@pytest.mark.parametrize("of_matrix", TYPES)
@pytest.mark.parametrize("of_x", [*TYPES, np.float16, np.int8, np.int64, np.bool_])
def test_mixed_types(side, rng, of_matrix, of_x):
    a = random_matrix(rng, 9, 7, of_matrix)
    x = random_values(rng, 7, of_x)
    wanted = np.result_type(of_matrix, of_x)
    product = tamis.plan(side.matrix(a), device=side.device) @ side.array(x)
    assert_near(side.host(product), a.astype(wanted) @ x.astype(wanted))


def test_integers_are_exact_or_refused():
    a = scipy.sparse.csr_array(np.array([[100, 100], [0, -3]], np.int8))
    for x in (np.int8([1, 1]), np.int64([2**40, 1]), np.float32([0.5, 1])):
        product = tamis.plan(a) @ x
        assert (product.dtype, product.tolist()) == ((a @ x).dtype, (a @ x).tolist())
    with pytest.raises(OverflowError):
        tamis.plan(a) @ np.int64([2**53 + 1, 0])
    with pytest.raises(OverflowError):
        tamis.plan(np.array([[2**53 + 1]])) @ np.int64([1])


def test_strided_vectors(side, rng):
    a = random_matrix(rng, 9, 8)
    plan = tamis.plan(side.matrix(a), device=side.device)
    x = random_values(rng, (16, 8))
    for view in (lambda m: m[::2, 3], lambda m: m[:8].T, lambda m: m[::2, 1:4], lambda m: m[3:6].T):
        assert_near(side.host(plan @ view(side.array(x))), a @ view(x))


def test_odd_numpy_arrays(rng):
    a = random_matrix(rng, 9, 8)
    x = random_values(rng, 8)
    unaligned = np.frombuffer(b"." + x.tobytes(), np.float64, offset=1)
    for array in (a.data, a.indices, a.indptr):
        array.flags.writeable = False
    for odd in (x[::-1], x.astype(">f8"), unaligned, np.broadcast_to(2.0, 8), x.tolist()):
        assert_near(tamis.plan(a) @ odd, a @ np.array(odd, np.float64))


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_scipy_format(rng, layout, kind):
    a = random_matrix(rng, 8, 6)
    x = random_values(rng, 6)
    assert_near(tamis.plan(getattr(scipy.sparse, f"{layout}_{kind}")(a)) @ x, a @ x)


def test_wide_unsorted_and_repeated_indices(side):
    arrays = np.float64([1, 2, 3]), np.int64([1, 0, 1]), np.int64([0, 3, 3])
    a = scipy.sparse.csr_array(arrays, shape=(2, 2))
    product = tamis.plan(side.matrix(a), device=side.device) @ side.array([1.0, 10.0])
    assert side.host(product).tolist() == [42, 0]


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (2, 2)])
def test_matrices_with_no_entries(side, shape):
    plan = tamis.plan(side.matrix(scipy.sparse.csr_array(shape)), device=side.device)
    assert side.host(plan @ side.array(np.ones(shape[1]))).tolist() == [0] * shape[0]
    assert side.host(plan.T @ side.array(np.ones((shape[0], 2)))).tolist() == [[0, 0]] * shape[1]


def test_a_plan_is_apart_from_its_matrix(side, rng):
    a = random_matrix(rng, 9, 8)
    given = side.matrix(a.copy())
    transpose = tamis.plan(given, device=side.device).T
    (given.values() if side.library == "torch" else given.data)[:] = 7
    del given
    gc.collect()
    y = random_values(rng, 9)
    assert_near(side.host(transpose @ side.array(y)), a.T @ y)


def test_new_values_reach_every_product(side, rng):
    a = random_matrix(rng, 9, 9, np.float32)
    plan = tamis.plan(side.matrix(a), device=side.device, changing_values=True)
    operands = [random_values(rng, 9, np.float32), random_values(rng, (9, 5), np.complex128)]
    for new in (lambda: side.array(a.data), lambda: side.matrix(a), lambda: side.array(a.data)):
        a.data[:] = random_values(rng, a.nnz)
        plan.update_values(new())
        for x in operands:
            assert_near(side.host(plan @ side.array(x)), a @ x)
            assert_near(side.host(plan.T @ side.array(x)), a.T @ x)


def test_wrong_new_values_are_refused():
    a = scipy.sparse.csr_array([[1.0, 2.0], [0.0, 3.0]])
    with pytest.raises(ValueError, match="changing_values"):
        tamis.plan(a).update_values(a)
    plan = tamis.plan(a, changing_values=True)
    with pytest.raises(ValueError, match="other places"):
        plan.update_values(a.T)
    with pytest.raises(ValueError, match="3"):
        plan.update_values(np.ones(4))
    with pytest.raises(TypeError, match="complex"):
        plan.update_values(1j * a.data)
    assert (plan @ np.ones(2)).tolist() == [3, 3]


def test_bad_input_is_an_error():
    plan = tamis.plan(np.eye(3))
    for x in (np.ones(4), np.ones((3, 1, 1)), np.ones((2, 3)), None):
        with pytest.raises(ValueError, match="dimension mismatch"):
            plan @ x
    for x in (
        np.ones(3, np.longdouble),
        np.array(["a"] * 3),
        np.array([None] * 3),
        scipy.sparse.eye_array(3),
    ):
        with pytest.raises(TypeError):
            plan @ x
    for matrix in (np.ones(3), "A.mtx", None):
        with pytest.raises(ValueError, match="two dimensions"):
            tamis.plan(matrix)
    with pytest.raises(ValueError, match="'cpu', 'cuda'"):
        tamis.plan(np.eye(3), device="tpu")
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(plan)


@pytest.mark.parametrize(
    ("array", "value", "message"),
    [("indices", 9, "column"), ("indices", -1, "column"), ("indptr", 7, "offset")],
)
def test_malformed_arrays_are_named(array, value, message):
    a = scipy.sparse.csr_array(np.eye(3))
    getattr(a, array)[1] = value
    for use in (tamis.plan, tamis.jacobi, tamis.Solver, lambda m: tamis.multiply(m, m)):
        with pytest.raises(ValueError, match=message):
            use(a)


def test_asking_for_a_missing_gpu_says_why():
    if tamis.gpu_available():
        with pytest.raises(RuntimeError, match="99"):
            tamis.plan(np.eye(2), device="cuda:99")
    else:
        with pytest.raises(RuntimeError, match="no GPU can be used"):
            tamis.plan(np.eye(2), device="cuda")


def test_mixing_devices_is_an_error():
    cupy = needs("cupy", gpu=True)
    with pytest.raises(ValueError, match="on cuda:0, but the matrix is on cpu"):
        tamis.plan(np.eye(2)) @ cupy.ones(2)
    with pytest.raises(ValueError, match="on cpu, but the matrix is on cuda:0"):
        tamis.plan(cupy.eye(2)) @ np.ones(2)
    assert (tamis.plan(np.eye(2), device="cuda") @ cupy.ones(2)).tolist() == [1, 1]
    assert (tamis.plan(cupy.eye(2), device="cpu") @ np.ones(2)).tolist() == [1, 1]


def test_scipy_takes_a_plan_as_an_operator(rng):
    a = laplacian(5)
    plan = tamis.plan(a)
    largest = scipy.sparse.linalg.eigsh(plan, 1, v0=rng.random(125))[0]
    np.testing.assert_allclose(largest, np.linalg.eigvalsh(a.toarray())[-1:])
    tall = random_matrix(rng, 40, 10)
    x = scipy.sparse.linalg.lsqr(tamis.plan(tall), tall @ np.ones(10), atol=1e-12, btol=1e-12)[0]
    np.testing.assert_allclose(x, 1)
    x = random_values(rng, 125)
    assert_near((2 * plan @ plan - plan) @ x, 2 * a @ (a @ x) - a @ x)
    assert_near(plan * x, a @ x)


def test_threads_share_a_plan(side, rng):
    a = laplacian()
    plan = tamis.plan(side.matrix(a), device=side.device)
    operands = [random_values(rng, (512, count)) for count in (1, 2, 9, 70) * 4]
    with ThreadPoolExecutor(4) as pool:
        products = pool.map(lambda x: side.host(plan.T @ side.array(x)), operands)
    for x, product in zip(operands, products, strict=True):
        assert_near(product, a.T @ x)


def total_of_a_threaded_product():
    return (tamis.plan(laplacian(40), threads=2) @ np.ones(64000)).sum()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_threads():
    expected = total_of_a_threaded_product()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(total_of_a_threaded_product).get(60) == expected


def test_the_report_names_the_layout():
    report = tamis.plan(laplacian()).report
    assert sum(region.entries for region in report.regions) == report.entries == laplacian().nnz
    assert report.regions[0].layout


def test_a_large_host_matrix_reaches_the_gpu_whole():
    needs(gpu=True)
    values = np.arange(7_000_001.0)
    product = tamis.plan(scipy.sparse.diags_array(values), device="cuda") @ np.ones(len(values))
    np.testing.assert_array_equal(product, values)


@pytest.mark.parametrize(
    ("layout", "array"), [("csc", "indices"), ("csc", "indptr"), ("bsr", "indptr"), ("coo", "row")]
)
@pytest.mark.parametrize("value", [10**9, -(10**9)])
def test_other_formats_are_checked_before_they_are_converted(layout, array, value):
    a = scipy.sparse.eye_array(3, format=layout)
    getattr(a, array)[1] = value
    with pytest.raises(ValueError, match=r"ind|row"):
        tamis.plan(a)


@pytest.mark.parametrize("layout", ["csc", "coo"])
def test_values_in_another_order_than_that_of_csr_are_refused(layout):
    a = scipy.sparse.csc_array([[1.0, 2.0], [0.5, 3.0]]).asformat(layout)
    plan = tamis.plan(a, changing_values=True)
    for made in (plan, tamis.ilu(a)):
        with pytest.raises(ValueError, match="order"):
            made.update_values(a.data)
        made.update_values(2 * a)
    assert (plan @ np.ones(2)).tolist() == [6, 7]


@pytest.mark.parametrize(("layout", "indices"), [("coo", "col"), ("csc", "indices")])
def test_cupys_other_formats(rng, layout, indices):
    cupy = needs("cupy", gpu=True)
    a = random_matrix(rng, 8, 6)
    matrix = getattr(needs("cupyx.scipy.sparse"), f"{layout}_matrix")(a.asformat(layout))
    assert_near((tamis.plan(matrix) @ cupy.ones(6)).get(), a @ np.ones(6))
    getattr(matrix, indices)[1] = 99
    with pytest.raises(ValueError, match="99, but the matrix has"):
        tamis.plan(matrix)


@pytest.mark.parametrize("kind", ["bsr", "coo", "csc", "dia"])
def test_a_vector_of_values_needs_a_first_matrix_in_csr(kind):
    matrix = scipy.sparse.csr_array(np.arange(1.0, 17).reshape(4, 4)).asformat(kind)
    with pytest.raises(ValueError, match="not in CSR"):
        tamis.plan(matrix, changing_values=True).update_values(np.ones(16))
