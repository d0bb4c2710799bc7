"""The automatic solve, and preconditioners."""

import gc
import signal
import threading

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from conftest import assert_near, convection, laplacian, random_matrix, random_values, residual

import tamis

KINDS = [tamis.jacobi, tamis.block_jacobi, tamis.ilu, tamis.ilut, tamis.multigrid]


@pytest.mark.parametrize(("matrix", "method"), [(laplacian, "cg"), (convection, "bicgstab")])
def test_the_method_follows_the_matrix(side, rng, matrix, method):
    a, b = matrix(), random_values(rng, 512)
    result = tamis.solve(side.matrix(a), side.array(b), device=side.device)
    assert (result.converged, result.status, result.method) == (True, "converged", method)
    assert result.residual == pytest.approx(residual(a, side.host(result.x), b), rel=1e-3)
    assert result.residual <= 1e-8


@pytest.mark.parametrize(
    ("of_matrix", "of_b"),
    [(np.float32, np.float32), (np.float32, np.complex128), (np.float64, np.int32)],
)
def test_several_right_hand_sides_of_any_type(side, rng, of_matrix, of_b):
    a, b = laplacian(6, of_matrix), (9 * random_values(rng, (216, 3), of_b)).astype(of_b)
    x = side.host(tamis.solve(side.matrix(a), side.array(b), device=side.device).x)
    assert x.dtype == np.result_type(of_matrix, of_b)
    assert residual(a, x, b) < 2e-5


def test_a_tall_matrix_gets_least_squares(side, rng):
    a, b = random_matrix(rng, 60, 10), random_values(rng, 60)
    result = tamis.solve(side.matrix(a), side.array(b), device=side.device)
    assert result.method == "lsmr"
    np.testing.assert_allclose(
        side.host(result.x), np.linalg.lstsq(a.toarray(), b, rcond=None)[0], atol=1e-6
    )


def test_a_solver_is_reused_and_takes_a_first_guess(side, rng):
    a, b = laplacian(), random_values(rng, 512)
    solver = tamis.Solver(side.matrix(a), device=side.device, preconditioner="jacobi")
    gc.collect()
    short = solver.solve(side.array(b), maxiter=10)
    assert (short.converged, short.status, short.iterations) == (False, "iteration_limit", 10)
    guess = side.host(short.x).copy()
    whole = solver.solve(side.array(b), x0=short.x)
    np.testing.assert_array_equal(side.host(short.x), guess)
    assert solver.solve(side.array(b), x0=whole.x).iterations == 0


def test_coordinates_choose_multigrid(side):
    points = np.indices((8, 8, 8)).reshape(3, -1).T
    a = scipy.sparse.kron(laplacian(), np.eye(3) + 0.1, "csr")
    result = tamis.solve(
        side.matrix(a),
        side.array(np.ones(1536)),
        coordinates=side.array(points),
        device=side.device,
    )
    assert (result.converged, result.preconditioner) == (True, "multigrid")
    m = tamis.multigrid(side.matrix(a), coordinates=side.array(points), device=side.device)
    assert m.report.block_size == 3


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"method": "lu"}, ValueError, "choose from"),
        ({"rtol": -1}, ValueError, "rtol: '-1'"),
        ({"rtol": float("nan")}, ValueError, "nan"),
        ({"maxiter": 1.5}, ValueError, "maxiter: .* whole number"),
        ({"x0": np.ones(3)}, ValueError, "shape"),
        ({"x0": 1j * np.ones(2)}, TypeError, "complex"),
        ({"preconditioner": np.eye(2)}, TypeError, "name"),
        ({"coordinates": np.ones((5, 3))}, ValueError, "coordinates"),
        ({"progress": 3}, TypeError, "callable"),
        ({"threads": -1}, ValueError, "-1"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        tamis.solve(np.eye(2), np.ones(2), **arguments)


def test_progress_is_shown_and_may_raise(side):
    solver = tamis.Solver(side.matrix(laplacian()), device=side.device, preconditioner="none")
    b = side.array(np.ones(512))
    seen = []
    result = solver.solve(b, progress=lambda *report: seen.append(report))
    assert seen == sorted(seen)
    assert seen[-1][0] == result.iterations
    with pytest.raises(ValueError, match="middle of a solve"):
        solver.solve(b, progress=lambda *_: solver.solve(b))
    assert solver.solve(b).iterations == result.iterations


@pytest.fixture
def press_ctrl_c_soon():
    # A process that was started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_solve_that_has_released_the_gil(side, press_ctrl_c_soon):
    size = 2_000_000  # It would take about as many iterations.
    a = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(size, size))
    plan, b = tamis.plan(side.matrix(a), device=side.device), side.array(np.ones(size))
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        tamis.linalg.cg(plan, b)


def test_ctrl_c_stops_a_factorisation(press_ctrl_c_soon):
    a = laplacian(70)  # Whole factors would take many minutes.
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        tamis.ilut(a, drop_tolerance=1e-30, max_fill=200)


@pytest.mark.parametrize("kind", KINDS)
def test_preconditioners_save_iterations(side, rng, kind):
    scale = scipy.sparse.diags_array(10 ** rng.random(1728))
    a, b = scipy.sparse.csr_array(scale @ laplacian(12) @ scale), random_values(rng, 1728)
    m = kind(side.matrix(a), device=side.device)
    assert tamis.linalg.bicgstab(side.matrix(a), side.array(b), maxiter=40)[1] > 0
    plan = tamis.plan(side.matrix(a), device=side.device)
    x, info = tamis.linalg.bicgstab(plan, side.array(b), maxiter=40, M=m)
    assert info == 0
    assert residual(a, side.host(x), b) <= 1e-5
    if side.library == "numpy":
        assert scipy.sparse.linalg.gmres(a, b, restart=80, maxiter=2, M=m)[1] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_preconditioners_follow_new_values(side, rng, kind):
    a, r = laplacian(), side.array(random_values(rng, 512))
    m = kind(side.matrix(a), device=side.device)
    before = side.host(m @ r)
    m.update_values(side.matrix(4 * a))
    np.testing.assert_allclose(side.host(m @ r), before / 4, atol=1e-5)
    with pytest.raises(ValueError, match="values"):
        m.update_values(side.array(np.ones(3)))


def test_a_preconditioner_takes_other_types_and_many_vectors(side, rng):
    m = tamis.jacobi(side.matrix(scipy.sparse.diags_array(np.float32([2, 4]))), device=side.device)
    r = np.array([[2 + 4j, 1], [8, 2j]])
    assert_near(side.host(m @ side.array(r)), r / [[2], [4]])


def test_a_zero_on_the_diagonal_names_its_row():
    with pytest.raises(ValueError, match=r"row.* 1"):
        tamis.jacobi(np.diag([1.0, 0.0]))


def test_an_iteration_limit_may_be_a_float_or_huge():
    a, b = laplacian(), np.ones(512)
    assert tamis.solve(a, b, maxiter=2.0).iterations == 2
    assert tamis.linalg.gmres(a, b, maxiter=2**63 - 1)[1] == 0


def test_a_b_that_would_round_to_zero_is_refused(side):
    solver = tamis.Solver(side.matrix(np.eye(2, dtype=np.float32)), device=side.device)
    assert solver.solve(side.array([[1.0, 0.0], [1e-60, 0.0]])).converged
    for b in ([1e-60, 0.0], [[1.0, 1e-60], [1.0, 0.0]]):
        with pytest.raises(ValueError, match="too small"):
            solver.solve(side.array(b))


def test_only_a_fit_has_a_normal_residual():
    assert tamis.solve(np.array([[1.0], [1.0]]), np.array([1.0, 3.0])).normal_residual < 1e-8
    assert tamis.solve(np.eye(2), np.ones(2)).normal_residual is None


@pytest.mark.parametrize("column", [0, 1, 2])
def test_a_column_with_nan_is_the_worst_wherever_it_stands(column):
    a = laplacian(4)
    b = np.ones((a.shape[0], 3))
    b[0, column] = np.nan
    assert tamis.solve(a, b, maxiter=1).status == "non_finite"


def test_a_count_may_be_a_whole_float():
    a = laplacian(4)
    assert tamis.solve(a, np.ones(a.shape[0]), maxiter=1e16).converged
    with pytest.raises(ValueError, match="whole number"):
        tamis.solve(a, np.ones(a.shape[0]), maxiter=2.5)
