"""Work is in the order of the caller's current stream, whichever that is."""

import gc

import numpy as np
import pytest
from conftest import SIDES, assert_near, laplacian, needs, random_values, residual

import tamis


@pytest.fixture(params=["torch-gpu", "cupy"])
def side(request):
    needs(SIDES[request.param].library, gpu=True)
    return SIDES[request.param]


def new_stream(side):
    if side.library == "cupy":
        return needs("cupy").cuda.Stream(non_blocking=True)
    cuda = needs("torch").cuda
    return cuda.stream(cuda.Stream())


def late(side, array):
    """Return a copy that is NaN until the current stream has done some slow work."""
    copy, ballast = side.array(np.full_like(array, np.nan)), side.array(np.zeros(1 << 22))
    source = side.array(array)
    for _ in range(300):
        ballast += 1
    copy[...] = source
    return copy


def test_every_call_waits_for_the_current_stream(side, rng):
    a, x = laplacian(), random_values(rng, 512)
    plan = tamis.plan(side.matrix(a), changing_values=True)
    m, solver = tamis.multigrid(side.matrix(a)), tamis.Solver(side.matrix(a))
    expected = side.host(m @ side.array(x))
    for scale in (2, 3):
        with new_stream(side):
            plan.update_values(late(side, scale * a.data))
            assert_near(side.host(plan @ late(side, x)), scale * a @ x)
            assert_near(side.host(plan.T @ late(side, x)), scale * a @ x)
            assert_near(side.host(m @ late(side, x)), expected)
            assert residual(a, side.host(solver.solve(late(side, x)).x), x) <= 1e-8
            assert (
                residual(scale * a, side.host(tamis.linalg.cg(plan, late(side, x), M=m)[0]), x)
                <= 1e-5
            )
        gc.collect()
    assert_near(side.host(plan @ side.array(x)), 3 * a @ x)


def test_a_plan_may_go_while_its_product_is_enqueued(side, rng):
    a, x = laplacian(30), random_values(rng, 27000)
    plan, other = tamis.plan(side.matrix(a)), side.matrix(5 * a)
    with new_stream(side):
        product = plan @ late(side, x)
        del plan
        tamis.plan(other)
        assert_near(side.host(product), a @ x)


def test_products_can_be_captured(rng):
    cuda = needs("torch", gpu=True).cuda
    side = SIDES["torch-gpu"]
    a, x = laplacian(), side.array(np.zeros(512))
    plan, values = tamis.plan(side.matrix(a), changing_values=True), side.array(a.data)
    graph = cuda.CUDAGraph()
    with cuda.graph(graph):
        plan.update_values(values)
        y = plan @ x
    values *= 2
    x += side.array(random_values(rng, 512))
    graph.replay()
    assert_near(side.host(y), 2 * a @ side.host(x))
    assert_near(side.host(plan @ x), side.host(y))
