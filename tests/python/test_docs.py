"""The examples in the docstrings, and the optional libraries staying so."""

import doctest
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse.linalg

import tamis

MODULES = ["tamis", *(f"tamis.{module.name}" for module in pkgutil.iter_modules(tamis.__path__))]


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name, tmp_path):
    if name == "tamis.torch":
        pytest.importorskip("torch")
    names = {"np": np, "scipy": scipy, "tamis": tamis, "folder": tmp_path}
    assert doctest.testmod(importlib.import_module(name), extraglobs=names).failed == 0


def test_importing_tamis_imports_no_optional_library():
    program = "import sys, tamis; tamis.plan([[1]]); print({'torch', 'cupy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("page", ["README.md", "docs/guide/python.md"])
def test_the_manuals_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tamis.write("A.mtx", tamis.read("gen:stencil7:5"))
    text = (Path(__file__).parents[2] / page).read_text()
    examples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    names = {}
    for example in examples:
        if "import torch" in example:
            pytest.importorskip("torch")
        exec(example, names)
