"""`ulimit -v` and `ulimit -d` count as the memory of each rank."""

import json
import os
import re
import subprocess

import pytest
from conftest import BACKEND, EXE, MPIEXEC, Run

pytestmark = pytest.mark.skipif(
    BACKEND != "cpu" or "ASAN_OPTIONS" in os.environ,
    reason="a GPU's driver and ASan do not start with so few addresses",
)


@pytest.fixture
def limited(tmp_path):
    """Run with a limit of 1 GiB on each rank. A cell takes 16 bytes."""
    (tmp_path / "case.ini").write_text("[run]\nsteps = 1\n")

    def run(option, *keys, code, ranks=1, **env):
        launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
        shell = ["sh", "-c", f'ulimit -{option} 1048576 && exec "$@"', "sh"]
        done = subprocess.run(
            [*launcher, *shell, EXE, "case.ini", *keys],
            cwd=tmp_path,
            env={**os.environ, "OMP_NUM_THREADS": "1", **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert (tmp_path / "out").exists() == (code == 0)
        return Run(done.stdout, done.stderr, tmp_path / "out/case", None)

    return run


def mebibytes_left(run):
    return float(re.search(r"and has (\S+) MiB", run.message)[1])


@pytest.mark.parametrize("option", "vd")
def test_the_room_that_a_refusal_names_is_there(limited, option):
    refused = limited(option, "heat.cells=8192 8192", code=2)
    assert "needs 1.0 GiB" in refused.message
    assert f"ulimit -{option}" in refused.message
    room = mebibytes_left(refused)
    assert 400 < room < 1024
    limited(option, f"heat.cells=8192 {int(0.97 * room * 8)}", code=0)


@pytest.mark.parametrize(
    "output", ["output.snapshot_every=1", "checkpoint.every=1", "md.write_data=yes"]
)
def test_the_plan_of_md_counts_its_output(md, output):
    """Or else a run would pass the plan, and fail when it first writes."""
    run = md(output, md_lattice_cells=30)
    planned = float(re.search(r"Memory: +(\S+) MiB", run.stdout)[1]) * 2**20
    assert run.results["memory"]["peak_device_bytes"] == pytest.approx(planned, rel=0.03)


@pytest.mark.long
def test_sph_does_without_a_list_that_would_not_fit(limited, tmp_path):
    (tmp_path / "case.ini").write_text(
        "[run]\nworkload = sph\nsteps = 0\n[sph]\nspacing = 0.01\nsmoothing = 2\n"
        "[tank]\nmax = 1 1 1.3\n[fluid.water]\nmax = 1 1 1.2\n"
    )
    run = limited("d", code=0)
    assert "neighbours by a search on 1 of 1 ranks" in run.stdout
    planned = float(re.search(r"or (\S+) MiB at a lower speed", run.stdout)[1]) * 2**20
    results = json.loads((tmp_path / "out/case/results.json").read_text())
    assert results["memory"]["peak_device_bytes"] == pytest.approx(planned, rel=0.05)


def test_ranks_do_not_share_the_limit(limited):
    assert mebibytes_left(limited("d", "heat.cells=16384 8192", ranks=2, code=2)) > 700


def test_the_stacks_of_threads_count(limited):
    def room(**env):
        return mebibytes_left(limited("d", "heat.cells=8192 8192", code=2, **env))

    assert room() - room(OMP_NUM_THREADS="5", OMP_STACKSIZE="100m") == pytest.approx(400, abs=5)
    assert "fewer threads" in limited("v", code=2, OMP_NUM_THREADS="3", OMP_STACKSIZE="1 G").message
