"""The pages, the docstrings and the installed command."""

import inspect
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

import tda_physics as tda

ROOT = Path(__file__).resolve().parents[3]


@pytest.mark.parametrize("page", ["docs/python.md", "README.md", "crates/tda-python/README.md"])
def test_every_python_block_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    names = {}
    for number, block in enumerate(blocks):
        exec(compile(block, f"{page}, block {number}", "exec"), names)


@pytest.mark.parametrize("module", [tda, tda.rings, tda.solitons])
def test_every_public_name_has_a_docstring(module):
    for name in set(module.__all__) - {"__version__"}:
        assert inspect.getdoc(getattr(module, name)), name


def test_the_command_is_installed_with_its_exit_statuses():
    def run(*words):
        script = Path(sysconfig.get_path("scripts"), "tda")
        return subprocess.run([script, *words], capture_output=True, text=True)

    assert run("--version").stdout == f"tda {tda.__version__}\n"
    assert run("rings", "simulate", "ring.npy", "--count", "1", "--kind", "ring").returncode == 0
    done = run("rings", "ring.npy", "missing.npy")
    assert done.returncode == 1 and " ring " in done.stdout
    done = run("rings", "--no-such-option")
    assert done.returncode == 2 and "Usage: tda rings" in done.stderr
