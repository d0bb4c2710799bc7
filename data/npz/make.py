"""Has SciPy write the .npz files beside this script, for tests/formats/npz_test.cpp."""

import io
from pathlib import Path

import numpy as np
import scipy.sparse as sp

HERE = Path(__file__).parent
A = np.array([[1, 0, 2, 0, 0, 0], [0, 0, 0, 0, 0, 0], [3, 4, 0, 0, 0, 5], [0, 0, 0, 6, 0, 7]])


class Pipe(io.BytesIO):
    def seek(self, *_: int) -> int:
        raise OSError


def save(name: str, matrix: sp.sparray | sp.spmatrix, compressed: bool = True) -> None:
    sp.save_npz(HERE / f"{name}.npz", matrix, compressed=compressed)


for layout in ("csr", "csc", "coo", "dia"):
    save(f"{layout}_array", getattr(sp, f"{layout}_array")(A * 1.0))
    save(f"{layout}_matrix", getattr(sp, f"{layout}_matrix")(A * 1.0), compressed=False)
save("bsr", sp.bsr_array(A * 1.0, blocksize=(2, 3)))
save("csr_row", sp.csr_array(A[2]))
save("coo_row", sp.coo_array(A[2]))

# The values are A times 1, -1 or 1 - 2i, by the type's kind.
for code in ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f16", "c8", "c16", "c32"]:
    save(code, sp.csr_array((A * {"b": 1, "u": 1, "c": 1 - 2j}.get(code[0], -1)).astype(code)))

swapped = sp.csr_array(A * (1 - 2j))
swapped.data = swapped.data.astype(">c16")
swapped.indices = swapped.indices.astype(">i8")
swapped.indptr = swapped.indptr.astype(">i8")
save("big_endian", swapped)

for name, compressed in (("piped_deflated", True), ("piped_stored", False)):
    sp.save_npz(pipe := Pipe(), sp.csr_array(A * 1.0), compressed=compressed)
    (HERE / f"{name}.npz").write_bytes(pipe.getvalue())
