"""Running programs, and reading what they leave."""

import csv
import json
import os
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from conftest import EXE, MPIEXEC

# Small cases whose boxes are not cubes.
CASES = {
    "heat": "[run]\nsteps = 40\n[heat]\ncells = 48 36\n",
    "md": "[run]\nworkload = md\nsteps = 20\n[md]\nlattice_cells = 5 6 8\n",
    "sph": """
[run]
workload = sph
steps = 20
[sph]
spacing = 0.025
[tank]
max = 1.5 0.5
[fluid.water]
max = 0.75 0.25
[probe.front]
kind = front
""",
}
FIELD_CASE = "[run]\nsteps = 10\n[heat]\nfile = field.dat\n"


def write_field(path, peak):
    rows = [" ".join(str(peak * (x == y)) for y in range(12)) for x in range(12)]
    Path(path).write_text("# 12 12\n" + "\n".join(rows) + "\n")


def require(present, what):
    """CI installs everything, and sets the variable so that nothing is skipped unnoticed."""
    if not present:
        (pytest.fail if os.environ.get("MINIAPP_REQUIRE_TOOLS") else pytest.skip)(f"needs {what}")
    return present


def reader(name):
    """A program in $MINIAPP_READERS, or else on the PATH."""
    return require(shutil.which(name, path=os.environ.get("MINIAPP_READERS")), name)


def execute(*line, code=0, env=None, **options):
    done = subprocess.run(
        list(map(str, line)),
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
        **options,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def script(name, text):
    path = Path(name).absolute()
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


HERE = ("--exe", EXE, "--launcher", MPIEXEC)


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def results_in(folder):
    return json.loads((folder / "results.json").read_text())


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data
