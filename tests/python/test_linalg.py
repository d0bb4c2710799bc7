"""The solvers with SciPy's signatures, beside SciPy's."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from conftest import convection, laplacian, random_values, residual

import tamis

METHODS = ["cg", "bicgstab", "gmres", "minres"]


@pytest.mark.parametrize("method", METHODS)
def test_the_signature_is_scipys(method):
    def outline(module):
        parameters = inspect.signature(getattr(module, method)).parameters.values()
        return [(each.name, each.kind, each.default) for each in parameters]

    assert outline(tamis.linalg) == outline(scipy.sparse.linalg)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_each_method_solves(side, rng, method, dtype):
    a, b = laplacian(dtype=np.float32), random_values(rng, (512, 1), dtype)
    plan = tamis.plan(side.matrix(a), device=side.device)
    x, info = getattr(tamis.linalg, method)(plan, side.array(b))
    assert (info, side.host(x).dtype) == (0, dtype)
    assert residual(a, side.host(x), b[:, 0]) <= 1.1e-5


@pytest.mark.parametrize("method", ["cg", "bicgstab", "minres"])
def test_the_callback_gets_scipys_iterates(side, rng, method):
    a, b, x0 = laplacian(), random_values(rng, 512), random_values(rng, 512)
    plan = tamis.plan(side.matrix(a), device=side.device)
    ours, theirs = [], []
    options = {"rtol": 1e-12, "maxiter": 8}

    def keep(x):
        ours.append((x, plan @ x))

    _, info = getattr(tamis.linalg, method)(
        plan, side.array(b), side.array(x0), callback=keep, **options
    )
    getattr(scipy.sparse.linalg, method)(
        a, b, x0, callback=lambda x: theirs.append(x.copy()), **options
    )
    assert info == 8
    np.testing.assert_allclose([side.host(x) for x, _ in ours], theirs, atol=1e-9)
    np.testing.assert_allclose(side.host(ours[-1][1]), a @ theirs[-1], atol=1e-8)


def test_a_callback_changes_no_bit(side, rng):
    plan, b = (
        tamis.plan(side.matrix(laplacian()), device=side.device),
        side.array(random_values(rng, 512)),
    )
    for method in (tamis.linalg.cg, tamis.linalg.bicgstab, tamis.linalg.minres):
        watched = method(plan, b, callback=lambda _: None)[0]
        np.testing.assert_array_equal(side.host(watched), side.host(method(plan, b)[0]))


def test_gmres_reports_each_iteration_or_each_restart(side, rng):
    plan, b = (
        tamis.plan(side.matrix(convection()), device=side.device),
        side.array(random_values(rng, 512)),
    )
    for kind, calls in [("legacy", 3), ("pr_norm", 15), ("x", 3)]:
        seen = []
        _, info = tamis.linalg.gmres(
            plan, b, rtol=1e-14, restart=5, maxiter=3, callback=seen.append, callback_type=kind
        )
        assert (info, len(seen)) == (3, calls)


class OwnOperator:
    def __init__(self, matvec):
        self.shape, self.dtype, self.matvec = (512, 512), np.dtype(float), matvec


def test_matrices_and_preconditioners_of_every_kind(side, rng):
    a, b = laplacian(), random_values(rng, 512)
    plan = tamis.plan(side.matrix(a), device=side.device)
    inverse = side.matrix(scipy.sparse.diags_array(1 / a.diagonal()))
    for matrix in (side.matrix(a), plan, plan.T, OwnOperator(plan.matvec)):
        for m in (
            inverse,
            OwnOperator(lambda r: r / 6),
            tamis.jacobi(side.matrix(a.astype(np.float32)), device=side.device),
        ):
            x, info = tamis.linalg.cg(matrix, side.array(b), M=m)
            assert info == 0
            assert residual(a, side.host(x), b) <= 1e-5


def test_an_operators_faults_pass_through(side):
    b = side.array(np.ones(512))
    for matvec, error in [
        (lambda _: 1 / 0, ZeroDivisionError),
        (lambda x: x[1:], ValueError),
        (lambda x: 1j * x, TypeError),
        (lambda _: None, TypeError),
    ]:
        with pytest.raises(error):
            tamis.linalg.gmres(OwnOperator(matvec), b)


def test_success_is_never_claimed_for_a_system_with_no_solution():
    for method in METHODS:
        assert getattr(tamis.linalg, method)(np.diag([1.0, 0.0]), np.ones(2))[1] != 0


def test_minres_shifts_and_checks(rng):
    a, b = laplacian(), random_values(rng, 512)
    x, info = tamis.linalg.minres(a, b, shift=2.1, check=True)
    assert info == 0
    assert residual(a - 2.1 * scipy.sparse.eye_array(512), x, b) <= 1e-5
    with pytest.raises(ValueError, match="non-symmetric matrix"):
        tamis.linalg.minres(convection(), b, check=True)


DIFFERENT_ON_PURPOSE = {
    "test_precond_inverse",  # It counts products, of which checking convergence takes two more.
    "test_callback",  # GMRES reports the residual, and not the preconditioned one.
    "test_defective_precond_breakdown",  # A failure gives the best x, and not the last.
}


def test_scipys_own_tests(tmp_path):
    modules = [f"scipy.sparse.linalg._isolve.tests.test_{name}" for name in ("iterative", "minres")]
    others = "not (bicg- or cgs or gcrotmk or lgmres or qmr)"
    folders = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "scipy_plugin",
        "-p",
        "no:cacheprovider",
        "-k",
        others,
        "--pyargs",
        *modules,
    ]
    log = subprocess.run(
        command,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": folders},
        capture_output=True,
        text=True,
    ).stdout
    assert (
        set(re.findall(r"^(?:FAILED|ERROR) \S*?::(test_\w+)", log, re.MULTILINE))
        == DIFFERENT_ON_PURPOSE
    ), log
    assert int(re.search(r"(\d+) passed", log)[1]) > 100


def test_gmres_allows_for_the_rounding_of_multigrid():
    A = tamis.read("gen:convection:3")
    b = np.ones(A.shape[0])
    steps = []
    tamis.linalg.gmres(
        A,
        b,
        rtol=1e-10,
        restart=30,
        M=tamis.multigrid(A),
        callback=steps.append,
        callback_type="pr_norm",
    )
    automatic = tamis.solve(A, b, rtol=1e-10, method="gmres", preconditioner="multigrid")
    assert len(steps) <= automatic.iterations
