"""A pytest plugin that puts Tamis's solvers in the place of SciPy's, in SciPy's own tests."""

import functools

from scipy._lib import _array_api
from scipy.sparse.linalg import _isolve

import tamis

for name in tamis.linalg.__all__:
    theirs = getattr(_isolve, name)
    ours = functools.update_wrapper(functools.partial(getattr(tamis.linalg, name)), theirs)
    setattr(_isolve, name, ours)
    # Newer tests look up which array libraries a function takes.
    table = getattr(_array_api, "xp_capabilities_table", {})
    if theirs in table:
        table[ours] = table[theirs]
