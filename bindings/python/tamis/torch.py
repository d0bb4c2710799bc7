"""Products and solves for PyTorch, with gradients for the dense operand and the matrix's values.

The matrix is a sparse tensor, in CSR or COO. A gradient reaches only the entries that it stores.
"""

from dataclasses import replace
from typing import Any

import torch
from torch.autograd.function import once_differentiable
from torch.utils.weak import WeakIdKeyDictionary

from . import _plan
from ._libraries import coalesced, library_of
from ._matrices import Borrowed, borrow
from ._solve import Solver

__all__ = ["matmul", "solve"]

_plans: Any = WeakIdKeyDictionary()
"""The plan of each living tensor that was multiplied."""


def _as_csr(A: torch.Tensor, dense: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return A in CSR with no history, and its values with theirs."""
    if not isinstance(A, torch.Tensor) or A.layout == torch.strided or A.ndim != 2:
        raise TypeError("A must be a sparse tensor with two dimensions")
    if not isinstance(dense, torch.Tensor) or dense.dtype != A.dtype:
        raise TypeError(f"the dense operand must be a tensor of {A.dtype}, as A is")
    if A.layout == torch.sparse_csr:
        return A.detach(), A.values()
    coo = coalesced(A)
    return coo.detach().to_sparse_csr(), coo.values()


def _is_half(tensor: torch.Tensor) -> bool:
    return tensor.dtype in (torch.float16, torch.bfloat16)


def _outer_on_pattern(csr: torch.Tensor, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """Return the entries of ``left @ right^H`` that the matrix stores."""
    if left.ndim == 1:
        left, right = left[:, None], right[:, None]
    pattern = torch.sparse_csr_tensor(
        csr.crow_indices(),
        csr.col_indices(),
        torch.zeros_like(csr.values()),
        csr.shape,
        check_invariants=False,
    )
    return torch.sparse.sampled_addmm(
        pattern, left.resolve_conj(), right.mH.resolve_conj(), beta=0
    ).values()


def _current_plan(A: torch.Tensor, csr: torch.Tensor, vectors: int) -> _plan.Plan:
    # A tensor's arrays can change without a trace, so its values are taken anew each time.
    plan: _plan.Plan | None = _plans.get(A)
    if (
        plan is not None
        and plan.shape == csr.shape
        and plan.report.pattern_hash == borrow(csr).pattern_hash()
    ):
        plan.update_values(csr.values())
        return plan
    plan = _plans[A] = _plan.plan(csr, vectors=vectors, changing_values=True)
    return plan


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        plan: _plan.Plan,
        csr: torch.Tensor | None,
        values: torch.Tensor | None,
        x: torch.Tensor,
    ) -> Any:
        ctx.set_materialize_grads(False)
        ctx.plan, ctx.csr, ctx.updates = plan, csr, plan._packed.updates
        ctx.save_for_backward(values, x if ctx.needs_input_grad[2] else None)
        ctx.x_is_real = not x.is_complex()
        return plan @ x

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: torch.Tensor | None) -> Any:
        if gradient is None:
            return (None,) * 4
        values, x = ctx.saved_tensors
        of_values = _outer_on_pattern(ctx.csr, gradient, x) if ctx.needs_input_grad[2] else None
        if not ctx.needs_input_grad[3]:
            return None, None, of_values, None
        if values is not None:
            ctx.plan.update_values(values)
        elif ctx.plan._packed.updates != ctx.updates:
            raise RuntimeError(
                "the plan took new values after this product, so its gradient is lost; pass the "
                "sparse tensor to tamis.torch.matmul instead"
            )
        of_x = ctx.plan.H @ gradient
        return None, None, of_values, of_x.real if ctx.x_is_real else of_x


def matmul(A: torch.Tensor | _plan.Plan, X: torch.Tensor) -> torch.Tensor:
    """Return ``A @ X``, for a vector or a dense matrix X.

    A tensor's plan is kept for as long as the tensor lives. If A never changes, pass
    ``tamis.plan(A)``, which also saves reading its values on each call.

    >>> A = torch.tensor([[1.0, 2.0], [0.0, 3.0]]).to_sparse_csr().requires_grad_()
    >>> x = torch.tensor([1.0, 10.0], requires_grad=True)
    >>> tamis.torch.matmul(A, x).sum().backward()
    >>> x.grad.tolist(), A.grad.values().tolist()
    ([1.0, 5.0], [1.0, 10.0, 10.0])
    """
    if isinstance(A, _plan.Plan):
        return _Product.apply(A, None, None, X)
    csr, values = _as_csr(A, X)
    plan = _current_plan(A, csr, max(X.shape[1], 1) if X.ndim == 2 else 1)
    if _is_half(X):
        return _Product.apply(plan, csr.float(), values.float(), X.float()).to(X.dtype)
    return _Product.apply(plan, csr, values, X)


def _solved(
    matrix: Borrowed, b: torch.Tensor, rtol: float | None, choices: dict[str, Any]
) -> torch.Tensor:
    # Gradients magnify a residual, so by default the aim is well past what is accepted.
    aim, accepted = (1e-13, 1e-8) if torch.finfo(b.dtype).bits == 64 else (1e-6, 1e-5)
    choices = dict(choices)
    maxiter = choices.pop("maxiter", None)
    result = Solver(matrix, **choices).solve(b, rtol=aim if rtol is None else rtol, maxiter=maxiter)
    if not result.converged and (rtol is not None or not result.residual <= accepted):
        raise torch.linalg.LinAlgError(result.message)
    return result.x


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        csr: torch.Tensor,
        values: torch.Tensor,
        b: torch.Tensor,
        rtol: float | None,
        choices: dict[str, Any],
    ) -> Any:
        x = _solved(borrow(csr), b, rtol, choices).clone()
        ctx.set_materialize_grads(False)
        ctx.csr, ctx.rtol, ctx.choices = csr, rtol, choices
        ctx.save_for_backward(values, x)
        return x

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: torch.Tensor | None) -> Any:
        if gradient is None:
            return (None,) * 5
        _, x = ctx.saved_tensors
        matrix = borrow(ctx.csr)
        transpose = replace(matrix, core=matrix.core.transposed(matrix.place))
        of_b = library_of(x).dense(
            _solved(transpose, gradient.conj(), ctx.rtol, ctx.choices).conj()
        )
        of_values = -_outer_on_pattern(ctx.csr, of_b, x) if ctx.needs_input_grad[1] else None
        return None, of_values, of_b, None, None


def solve(
    A: torch.Tensor, b: torch.Tensor, *, rtol: float | None = None, **choices: Any
) -> torch.Tensor:
    """Return the x of ``A x = b`` for a square A, or raise ``torch.linalg.LinAlgError``.

    The other arguments are ``maxiter`` and those of :class:`tamis.Solver`. By default it solves
    nearly as well as the precision allows, and fails only above :func:`tamis.solve`'s tolerance.

    >>> A = torch.tensor([[2.0, 0.0], [0.0, 4.0]], dtype=torch.float64).to_sparse_csr()
    >>> b = torch.ones(2, dtype=torch.float64, requires_grad=True)
    >>> tamis.torch.solve(A, b).sum().backward()
    >>> b.grad.round(decimals=9).tolist()
    [0.5, 0.25]
    """
    csr, values = _as_csr(A, b)
    if A.shape[0] != A.shape[1]:
        raise ValueError(f"A must be square, but its shape is {tuple(A.shape)}")
    if _is_half(b):
        return _Solve.apply(csr.float(), values.float(), b.float(), rtol, choices).to(b.dtype)
    return _Solve.apply(csr, values, b, rtol, choices)
