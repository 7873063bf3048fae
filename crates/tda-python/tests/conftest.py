import json
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command():
    """The JSON lines that the command prints, less the keys in `without`."""

    def run(line, without=("file", "index")):
        words = [sys.executable, "-m", "tda_physics", *line.split(), "--format", "json"]
        done = subprocess.run(words, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        rows = map(json.loads, done.stdout.splitlines())
        return [{key: value for key, value in row.items() if key not in without} for row in rows]

    return run
