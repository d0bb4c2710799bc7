"""The libraries of one side, a matrix, and how a row is checked and timed."""

import importlib
import os
import resource
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import scipy.io
import scipy.sparse
import torch

import tamis

Work: TypeAlias = Callable[[], Any]


class Side:
    """SciPy and NumPy on the CPU, or CuPy on a GPU; and PyTorch on either."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.on_gpu = device == "cuda"
        self.peer = "CuPy" if self.on_gpu else "SciPy"
        prefix = "cupyx." if self.on_gpu else ""
        self.arrays: Any = importlib.import_module("cupy" if self.on_gpu else "numpy")
        self.sparse: Any = importlib.import_module(prefix + "scipy.sparse")
        self.linalg: Any = importlib.import_module(prefix + "scipy.sparse.linalg")
        self._alone = not self.on_gpu and os.environ.get("OMP_NUM_THREADS") == "1"
        if self._alone:
            scipy.io._fast_matrix_market.PARALLELISM = 1

    def matrix(self, host: Any) -> Any:
        return self.sparse.csr_matrix(host)

    def tensor(self, array: Any) -> torch.Tensor:
        if not self.sparse.issparse(array):
            return torch.from_dlpack(array)
        arrays = (self.tensor(each) for each in (array.indptr, array.indices, array.data))
        return torch.sparse_csr_tensor(*arrays, array.shape, check_invariants=False)

    def seconds(self, work: Work) -> float:
        """Return the least time of a call, among rounds of calls that are made back to back."""
        times = [self._round(work, 1)]
        calls = int(np.clip(0.005 / max(times[0], 1e-6), 1, 200))
        while len(times) < 6 and sum(times) < (0.1 if self.on_gpu else 0.5):
            times.append(self._round(work, calls))
        return min(times)

    def _round(self, work: Work, calls: int) -> float:
        start = self._now()
        for _ in range(calls):
            work()
        return (self._now() - start) / calls

    def _now(self) -> float:
        """One thread is timed by the processor's time, which other processes don't move."""
        if self._alone:
            children = resource.getrusage(resource.RUSAGE_CHILDREN)
            return time.process_time() + children.ru_utime + children.ru_stime
        if self.on_gpu:
            torch.cuda.synchronize()
        return time.perf_counter()

    def require_close(self, found: Any, expected: Any, tolerance: float | None = None) -> None:
        found, expected = self._dense(found), self._dense(expected)
        tolerance = tolerance or float(np.finfo(expected.dtype).eps) ** 0.5
        assert found.shape == expected.shape, "the shapes differ"
        assert abs(found - expected).max() <= tolerance * abs(expected).max(), "the results differ"

    def _dense(self, result: Any) -> Any:
        """A sparse matrix is known by a product."""
        if isinstance(result, torch.Tensor):
            return self.arrays.from_dlpack(result.detach())
        if scipy.sparse.issparse(result):
            result = result @ uneven(result.shape[1])
        return self.arrays.asarray(result)


def uneven(size: int) -> Any:
    return 1 + np.arange(size) % 7 / 8


@dataclass
class Trial:
    source: str
    side: Side
    programs: Path
    folder: Path
    only: str

    @cached_property
    def host(self) -> Any:
        return tamis.read(self.source)

    @cached_property
    def a(self) -> Any:
        return self.side.matrix(self.host)

    @cached_property
    def x(self) -> Any:
        return self.side.arrays.asarray(uneven(self.host.shape[1]))

    @cached_property
    def b(self) -> Any:
        return self.a @ self.x

    def require_solution(self, x: Any, tolerance: float = 1.1e-8) -> None:
        residual = self.b - self.a @ self.side.arrays.asarray(x)
        assert (residual**2).sum() <= tolerance**2 * (self.b**2).sum(), "it is no solution"


@dataclass
class Row:
    """Tamis's result must pass `check` or, without one, be that of each peer.

    A number in place of a function is a time from another program, which has checked its result.
    """

    work: str
    ours: Work | float
    peers: Mapping[str, Work | float] = field(default_factory=dict)
    check: Callable[[Any], object] | None = None
    steps: int = 1
    """The time is for each of these."""

    def measure(self, side: Side) -> tuple[float, dict[str, float]]:
        result = self.ours() if callable(self.ours) else None
        if self.check is not None:
            self.check(result)
        for peer in filter(callable, self.peers.values()):
            theirs = peer()
            if self.check is None and callable(self.ours):
                side.require_close(result, theirs)

        def seconds(work: Work | float) -> float:
            return (side.seconds(work) if callable(work) else work) / self.steps

        return seconds(self.ours), {name: seconds(work) for name, work in self.peers.items()}
