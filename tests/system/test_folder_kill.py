"""A job is killed at each file operation of setting aside, by strace."""

import os
import re
import shutil
import signal
import subprocess
from collections import Counter

import pytest
from conftest import launch_line
from test_folder import ATOMS, RESUME, SAVED, files_in, set_aside, tree_of

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


def traced(original, arguments, options):
    """Run in a fresh copy of the folder. Killed, MPI leaves its scratch files behind."""
    place = original.parent
    shutil.rmtree(place / "out", ignore_errors=True)
    shutil.copytree(original, place / "out")
    scratch = dict.fromkeys(["TMPDIR", "OMPI_MCA_btl_vader_backing_directory"], str(place))
    line = launch_line(1, "md.ini", "output.directory=out", *arguments)
    line = ["strace", "-y", "-o", "trace", "-e", "signal=none", *options, *line]
    code = subprocess.run(line, cwd=place, env=os.environ | scratch, timeout=120).returncode
    return code, (place / "trace").read_text()


def kills(original, arguments):
    """Yields after the unbroken job, and then after one killed before each call that changes the
    folder, up to the first after all is set aside."""
    calls = ["-e", "trace=/^(mkdir|rename|unlink|rmdir|open|write)"]
    _, trace = traced(original, arguments, calls)
    paths = set(re.findall(f"<({original.parent}/out[^>]*)>", trace))
    calls += [f"--trace-path={path}" for path in paths if ".h5" not in path]
    code, trace = traced(original, arguments, calls)
    assert code == 0
    yield
    counts, lines = Counter(), trace.splitlines()
    last = next(index for index, line in enumerate(lines) if '"set-aside-1"' in line)
    last = next(index for index, line in enumerate(lines) if index > last and "O_CREAT" in line)
    assert last > 10
    for line in lines[: last + 1]:
        name = line.split("(")[0]
        counts[name] += 1
        if "O_RDONLY" not in line:
            inject = ["-e", f"inject={name}:signal=KILL:when={counts[name]}"]
            assert traced(original, arguments, calls + inject)[0] == -signal.SIGKILL
            yield


def overrides(keys):
    return [f"{key.replace('_', '.', 1)}={value}" for key, value in keys.items()]


def test_of_a_new_run(md, tmp_path):
    folder = md(run_steps=10, **ATOMS).folder
    before = files_in(folder)
    for _ in kills(folder.rename(tmp_path / "original"), overrides(ATOMS)):
        assert set(before.values()) <= set(tree_of(folder).values())
        md(md_lattice_cells=3)
        assert files_in(folder / "set-aside-1") == before
        assert not list(folder.rglob("*.tmp"))


def test_of_going_back(md, tmp_path):
    folder = md(run_steps=20, **SAVED).folder
    before, keys = files_in(folder), {**SAVED, "run_steps": 10}
    back = [*overrides(keys), "--restart", "out/checkpoint-000000010.h5"]
    moments = kills(folder.rename(tmp_path / "original"), back)
    next(moments)
    kept, aside = files_in(folder), files_in(folder / "set-aside-1")
    next(moments)
    assert (files_in(folder), set_aside(folder)) == (before, [])

    for kill, _ in enumerate(moments):
        if kill == 2:  # the later checkpoint is still in its place
            left = tree_of(folder)
            assert folder / "checkpoint-000000020.h5" in left
            assert "step 10 from" in md(*RESUME, "--dry-run", **keys).stdout
            md(*RESUME, code=2, **keys | {"md_lattice_cells": 4})
            assert "--overwrite" in md(code=2, **keys).message
            assert tree_of(folder) == left
        assert md(*RESUME, **keys).results["first_step"] == 10
        assert files_in(folder) | {"results.json": kept["results.json"]} == kept
        assert (set_aside(folder), files_in(folder / "set-aside-1")) == (["set-aside-1"], aside)


def test_of_overwriting_what_the_job_reads(md, tmp_path):
    folder = md(run_steps=10, **SAVED).folder
    before = files_in(folder)
    arguments = ["--overwrite", "md.data_file=out/final.data"]
    for _ in kills(folder.rename(tmp_path / "original"), arguments):
        if (folder / "checkpoint-000000010.h5").exists():  # so --restart auto would go on
            assert set(before) - set(files_in(folder)) <= {"results.json", "final.data", "rdf.csv"}
        md(*RESUME, run_steps=20, **SAVED | {"md_write_data": "no"})
        assert files_in(folder / "set-aside-1")["final.data"] == before["final.data"]
        assert not list(folder.rglob("*.tmp"))
