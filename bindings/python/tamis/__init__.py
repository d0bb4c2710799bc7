"""Sparse products and solves on NVIDIA GPUs and on CPUs, with the same bits on every run.

Matrices and arrays may be SciPy's and NumPy's, CuPy's or PyTorch's. Work runs where they are, on
the current stream, and results are of the kind that went in.

>>> import numpy as np, tamis
>>> A = tamis.read("gen:stencil7:10")
>>> b = tamis.plan(A) @ np.ones(1000)
>>> tamis.solve(A, b).converged
True
"""

import importlib
from types import ModuleType

from . import _core, linalg, lzss
from ._core import MultigridReport, PlanRegion, PlanReport
from ._matrices import multiply, read, write
from ._modules import count_bits, histogram, median_filter, quantiles, select_bytes, transform_bytes
from ._plan import Plan, plan
from ._preconditioners import Preconditioner, block_jacobi, ilu, ilut, jacobi, multigrid
from ._solve import Solution, Solver, solve

__all__ = [
    "MultigridReport",
    "Plan",
    "PlanRegion",
    "PlanReport",
    "Preconditioner",
    "Solution",
    "Solver",
    "block_jacobi",
    "count_bits",
    "gpu_available",
    "histogram",
    "ilu",
    "ilut",
    "jacobi",
    "linalg",
    "lzss",
    "median_filter",
    "multigrid",
    "multiply",
    "plan",
    "quantiles",
    "read",
    "select_bytes",
    "solve",
    "transform_bytes",
    "why_no_gpu",
    "write",
]
__version__: str = _core.version


def why_no_gpu() -> str | None:
    """Say why no GPU can be used, or return None if one can."""
    return _core.why_no_gpu()


def gpu_available() -> bool:
    """Tell whether ``device="cuda"`` can work."""
    return why_no_gpu() is None


def __getattr__(name: str) -> ModuleType:
    # Importing PyTorch takes seconds, and it may not be installed.
    if name == "torch":
        return importlib.import_module(".torch", __name__)
    raise AttributeError(f"module 'tamis' has no attribute {name!r}")
