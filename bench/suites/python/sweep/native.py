"""The rows that other programs run: the C++ and C interfaces, and the command."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.io

import tamis

from .trial import Row, Trial, Work, uneven


def run(*words: object) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{words[0]} failed: {done.stderr.strip()} {done.stdout[-2000:]}")
    return done.stdout


def peers_in_python(t: Trial) -> dict[str, dict[str, Work]]:
    """Do the work of bench_operations' rows, to the same result: rising columns, and no repeats."""
    side, a = t.side, t.a
    join = side.arrays.concatenate
    coo, other, lower = cache(a.tocoo), cache(a.copy), cache(partial(side.sparse.tril, a, 0, "csr"))
    order = side.arrays.asarray(np.arange(a.shape[0]) * (2**31 - 1) % a.shape[0])
    block = cache(lambda: side.arrays.ones((a.shape[1], 32)))
    a_tensor, block_tensor = cache(partial(side.tensor, a)), cache(lambda: side.tensor(block()))
    lengths = cache(lambda: side.arrays.diff(a.indptr))

    @cache
    def halves() -> Any:
        places = join((coo().row, coo().col)), join((coo().col, coo().row))
        return join((a.data, a.data)) / 2, places

    def assemble() -> Any:
        return side.sparse.coo_matrix(halves(), a.shape).tocsr()

    def permute() -> Any:
        permuted = a[order][:, order]
        permuted.sort_indices()
        return permuted

    scrambled = cache(permute)

    def scale() -> None:
        factors = t.x[coo().row] if side.on_gpu else np.repeat(t.x, lengths())
        scaled = a.copy()
        scaled.data *= factors

    works: dict[str, Work] = {
        "to_device": lambda: side.matrix(t.host),
        "to_host": lambda: a.get(),
        "to_coo": lambda: a.tocoo(copy=True),
        "to_csr": lambda: coo().tocsr(),
        "assemble": assemble,
        "assemble, new values": assemble,
        "transpose": lambda: a.T.tocsr(),
        "permute": permute,
        "add": lambda: a + other(),
        "add, two patterns": lambda: a + scrambled(),
        "scale": scale,
        "diagonal": a.diagonal,
        "triangular plan and solve": lambda: side.linalg.spsolve_triangular(lower(), t.x),
    }
    return {name: {side.peer: work} for name, work in works.items()} | {
        "32 vectors, planned for one": {
            side.peer: lambda: a @ block(),
            "PyTorch": lambda: a_tensor() @ block_tensor(),
        }
    }


def operations(t: Trial) -> Iterator[Row]:
    side = "gpu" if t.side.on_gpu else "cpu"
    flags = "--benchmark_format=json", f"--benchmark_filter={t.only or '.'}"
    peers = peers_in_python(t)
    for row in json.loads(run(t.programs / "bench_operations", side, t.source, *flags))[
        "benchmarks"
    ]:
        work = row["name"].split("/")[-3]
        theirs: dict[str, Work | float] = dict(peers.get(work, {}))
        theirs |= {peer: 1e-6 * row[peer] for peer in ("Eigen", "C++") if peer in row}
        yield Row(work if "C++" in row else f"C++ {work}", 1e-6 * row["real_time"], theirs)


def commands(t: Trial) -> Iterator[Row]:
    """Time whole processes, beside scripts that do the same with SciPy on the CPU."""
    command = partial(run, t.programs / "tamis")
    device = "--device", "gpu" if t.side.on_gpu else "cpu"
    a, x, out = (t.folder / name for name in ("a.mtx", "x.mtx", "out.mtx"))
    tamis.write(a, t.host)
    scipy.io.mmwrite(x, uneven(t.host.shape[1])[:, None])

    def script(body: str) -> dict[str, Work]:
        start = "import sys, scipy.io as io, scipy.sparse as s; a, x, out = sys.argv[1:]; "
        return {"a SciPy script": partial(run, sys.executable, "-c", start + body, a, x, out)}

    def wrote(expected: Any, tolerance: float | None = None) -> Any:
        return lambda _: t.side.require_close(scipy.io.mmread(out), expected, tolerance)

    def prints(expected: str) -> Any:
        def check(text: str) -> None:
            assert expected in text, f"it didn't print {expected}"

        return check

    python = partial(run, sys.executable, "-c")
    version = prints(tamis.__version__)
    yield Row(
        "import tamis",
        partial(python, "import tamis; print(tamis.__version__)"),
        {"import scipy.sparse.linalg": partial(python, "import scipy.sparse.linalg")},
        version,
    )
    yield Row("tamis --version", partial(command, "--version"), {}, version)
    info = partial(command, "info", a, "--json", *device)
    yield Row("tamis info", info, script("io.mmread(a).tocsr()"), prints(str(t.host.nnz)))
    yield Row(
        "tamis convert",
        partial(command, "convert", a, "-o", out),
        script("io.mmwrite(out, io.mmread(a), symmetry='general')"),
        wrote(t.host),
    )
    yield Row(
        "tamis multiply",
        partial(command, "multiply", a, "--x", x, "-o", out, *device),
        script("io.mmwrite(out, io.mmread(a) @ io.mmread(x))"),
        wrote(t.b[:, None]),
    )
    scipy.io.mmwrite(x, (t.host @ uneven(t.host.shape[1]))[:, None])
    yield Row(
        "tamis solve",
        partial(command, "solve", a, "--rhs", x, "-o", out, *device),
        script(
            "import scipy.sparse.linalg as l; A = io.mmread(a).tocsr(); "
            "M = s.diags_array(1 / A.diagonal()); "
            "io.mmwrite(out, l.cg(A, io.mmread(x), rtol=1e-8, M=M)[0][:, None])"
        ),
        lambda _: t.require_solution(scipy.io.mmread(out)[:, 0]),
    )
