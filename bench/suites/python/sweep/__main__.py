"""Print a table of each feature's time beside its fastest peer's. Every result is checked first.

Run it from bench/suites/python, as ``python -m sweep``.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from . import native, rows
from .trial import Row, Side, Trial

GROUPS = {
    group.__name__: group
    for group in (
        rows.files,
        rows.plans,
        rows.products,
        rows.preconditioners,
        rows.solvers,
        rows.gradients,
        native.operations,
        native.commands,
    )
}


def duration(seconds: float) -> str:
    unit, scale = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def cells(row: Row, side: Side) -> str:
    ours, peers = row.measure(side)
    if not peers:
        return f"{duration(ours)} | | |"
    best = min(peers, key=peers.__getitem__)
    return f"{duration(ours)} | {best} | {duration(peers[best])} | {peers[best] / ours:.3g}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m sweep", description=__doc__)
    parser.add_argument("matrices", nargs="+", help="positive definite, as files or specs")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--programs", type=Path, required=True, help="a build's bin folder")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--only", default="", help="a pattern for the rows' names")
    arguments = parser.parse_args()
    side = Side(arguments.device)
    failures = 0
    print("| Matrix | Work | Tamis | Peer | Its time | Speed-up |\n|---|---|--:|---|--:|--:|")
    for source in arguments.matrices:
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(source, side, arguments.programs, Path(folder), arguments.only)
            for row in (row for name in arguments.groups for row in GROUPS[name](trial)):
                if not re.search(arguments.only, row.work):
                    continue
                try:
                    figures = cells(row, side)
                except Exception as error:  # One row's failure shouldn't cost the others.
                    failures += 1
                    figures = f"FAILED: {error!r} | | |"
                print(f"| {Path(source).name} | {row.work} | {figures} |", flush=True)
    return 1 if failures else 0


sys.exit(main())
