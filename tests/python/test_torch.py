"""Gradients through products and solves."""

import gc
import weakref

import numpy as np
import pytest
from conftest import SIDES, needs, random_matrix, random_values

import tamis

torch = pytest.importorskip("torch")


@pytest.fixture(params=["torch-cpu", "torch-gpu"])
def side(request):
    needs(gpu=request.param == "torch-gpu")
    return SIDES[request.param]


def with_values(side, a, layout):
    """Return the matrix's values, and a function that makes a tensor of any such."""
    coo = a.tocoo()
    places = side.array(np.int64([coo.row, coo.col]))

    def make(values):
        if layout == "coo":
            return torch.sparse_coo_tensor(places, values, a.shape)
        return torch.sparse_csr_tensor(side.array(a.indptr), side.array(a.indices), values, a.shape)

    return side.array(coo.data).requires_grad_(), make


@pytest.mark.parametrize("function", ["matmul", "solve"])
# PyTorch itself can't differentiate making a complex CSR tensor.
@pytest.mark.parametrize(("layout", "dtype"), [("csr", float), ("coo", float), ("coo", complex)])
@pytest.mark.parametrize("vectors", [(), (2,)])
def test_gradcheck(side, rng, function, layout, dtype, vectors):
    a = random_matrix(rng, 5, 5 if function == "solve" else 7, dtype)
    a = type(a)(a + 3 * np.eye(*a.shape))
    values, make = with_values(side, a, layout)
    x = side.array(random_values(rng, (a.shape[1], *vectors), dtype)).requires_grad_()
    run = getattr(tamis.torch, function)
    assert torch.autograd.gradcheck(lambda v, dense: run(make(v), dense), (values, x))
    dense = side.array(a.toarray())
    expected = dense @ x if function == "matmul" else torch.linalg.solve(dense, x)
    torch.testing.assert_close(run(make(values), x), expected)


@pytest.mark.parametrize("function", [tamis.torch.matmul, tamis.torch.solve])
@pytest.mark.parametrize("layout", [torch.sparse_csr, torch.sparse_coo])
def test_gradcheck_of_a_sparse_leaf(side, rng, function, layout):
    dense = side.array(random_matrix(rng, 5, 5).toarray() + 3 * np.eye(5))
    operands = dense.to_sparse(layout=layout), side.array(random_values(rng, (5, 2)))
    assert torch.autograd.gradcheck(function, [x.requires_grad_() for x in operands], masked=True)


def test_a_plans_product_has_a_gradient(side, rng):
    plan = tamis.plan(side.matrix(random_matrix(rng, 4, 6, np.complex128)))
    x = side.array(random_values(rng, (6, 2))).requires_grad_()
    assert torch.autograd.gradcheck(lambda dense: plan @ dense, x)
    assert torch.autograd.gradcheck(lambda dense: plan.T @ dense[:4], x)


def test_a_tensor_that_changes_is_followed(side):
    offsets, columns, values = (side.array(each) for each in ([0, 1, 2], [0, 1], [1.0, 2.0]))
    a = torch.sparse_csr_tensor(offsets, columns, values, (2, 2))
    x = side.array([1.0, 10.0])
    assert tamis.torch.matmul(a, x).tolist() == [1, 20]
    values.data[0] = 3
    assert tamis.torch.matmul(a, x).tolist() == [3, 20]
    columns.data[0] = 1
    assert tamis.torch.matmul(a, x).tolist() == [30, 20]


def test_a_tensors_plan_goes_with_it(side):
    a = side.matrix(np.eye(2))
    tamis.torch.matmul(a, side.array([1.0, 1.0]))
    plan = weakref.ref(tamis.torch._plans[a])
    del a
    gc.collect()
    assert plan() is None


def test_other_layouts_and_lazy_conjugates(side, rng):
    a = random_matrix(rng, 4, 4, np.complex128)
    dense, x = side.array(a.toarray()), side.array(random_values(rng, 4, np.complex128))
    for matrix in (dense, dense.to_sparse_coo(), dense.to_sparse_csc()):
        torch.testing.assert_close(tamis.plan(matrix) @ x.conj(), dense @ x.conj())
        torch.testing.assert_close(tamis.plan(matrix) @ x.conj().imag, dense @ (-x.imag + 0j))


def test_a_failed_solve_raises(side):
    with pytest.raises(torch.linalg.LinAlgError):
        tamis.torch.solve(side.matrix(np.diag([1.0, 0.0])), side.array([1.0, 1.0]))
    with pytest.raises(TypeError, match="float64"):
        tamis.torch.matmul(side.matrix(np.eye(2)), side.array(np.float32([1, 1])))


@pytest.mark.parametrize("row", [2, 10**9, -1])
def test_an_entry_outside_the_matrix_is_named(row):
    a = torch.sparse_coo_tensor([[0, row], [0, 1]], [1.0, 2.0], (2, 2), check_invariants=False)
    for use in (tamis.solve, tamis.torch.matmul, tamis.torch.solve):
        with pytest.raises(ValueError, match=f"row {row}"):
            use(a, torch.ones(2))


def test_a_gradient_never_comes_from_later_values():
    plan = tamis.plan(torch.eye(2), changing_values=True)
    y = plan.T @ torch.ones(2, requires_grad=True)
    plan.update_values(torch.tensor([2.0, 3.0]))
    with pytest.raises(RuntimeError, match="new values"):
        y.sum().backward()


def test_bfloat16_keeps_its_range():
    plan = tamis.plan(torch.eye(2, dtype=torch.bfloat16))
    assert (plan @ torch.full((2,), 2.0**20, dtype=torch.bfloat16)).tolist() == [2**20] * 2


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize(
    ("function", "expected"), [(tamis.torch.matmul, [8, 4, 2]), (tamis.torch.solve, [2, -1, 0.5])]
)
def test_half_precision_keeps_its_type_and_has_gradients(dtype, function, expected):
    value, x = (torch.tensor([each], dtype=dtype, requires_grad=True) for each in (2, 4))
    y = function(torch.sparse_coo_tensor([[0], [0]], value, (1, 1)), x)
    y.backward()
    assert y.dtype == dtype
    assert [y.item(), value.grad.item(), x.grad.item()] == expected
