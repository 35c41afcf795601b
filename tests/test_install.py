"""What an installation holds, and what works where it lacks JAX."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import foto

ROOT = Path(__file__).parent.parent
WITHOUT_JAX = """
import sys
from importlib.machinery import PathFinder

find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("jax", "jaxlib", "optax") else find(name, *rest)

import foto

encoder, saved, out = sys.argv[1:]
texts = foto.load_example()["text"][:300]
for sample_size in (None, 100):
    analysis = foto.FocusMap(["refund"], encoder=encoder, sample_size=sample_size).fit(texts).analysis_
    analysis.focus(["parcel"]).place(["a refund"]).save(out)
for model in ("foto", "wtm", "plsv"):
    analysis = foto.load(f"{saved}/{model}")
    assert len(analysis.place(analysis.documents()["text"][:3]).documents()) == 3
    assert len(analysis.search("refund", 3)) == 3
"""


def test_focus_map_and_saved_analyses_work_without_jax(encoder, tmp_path):
    subprocess.run([sys.executable, "-c", WITHOUT_JAX, encoder, ROOT / "tests/saved", tmp_path / "out"], check=True)


def test_what_needs_jax_says_that_it_is_missing(monkeypatch, run, texts, tmp_path):
    monkeypatch.setattr("foto.devices.find_spec", lambda name: None)
    with pytest.raises(foto.InputError, match=r"WTM needs .* jax, jaxlib, optax.*FocusMap"):
        foto.WTM().fit(texts)
    (file := tmp_path / "texts.txt").write_text("\n".join(texts))
    for arguments in (
        ["fit", file, "--model", "foto"],
        ["fit", file, "--device", "jax"],
        ["focus", ROOT / "tests/saved/foto", "--aspect", "parcel"],
    ):
        status, _, err = run(*arguments, "--out", tmp_path / "out")
        assert (status, "not installed: jax" in err) == (2, True)


def test_every_import_is_declared():
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    project, providers = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"], packages_distributions()
    declared, imported = set(map(plain, project["dependencies"])), set()
    for file in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    others = imported - sys.stdlib_module_names - {"foto", "distributed", "openai"}  # extras bring those
    assert not {name for name in others if declared.isdisjoint(map(plain, providers.get(name, [name])))}
