"""The wavefront pipeline."""

import functools

import file_format
import h5py
import numpy as np
import pytest
from conftest import ROOT, needs_gpu


@pytest.fixture
def pipeline(shipped):
    return functools.partial(shipped, "pipeline")


def plain_sweeps(start, sweeps):
    grid = start.tolist()
    for _ in range(sweeps):
        for i in range(1, len(grid)):
            for j in range(1, len(grid[0])):
                grid[i][j] = grid[i - 1][j] + grid[i][j - 1] - grid[i - 1][j - 1]
        grid[0][0] = -grid[-1][-1]
    return np.array(grid)


def test_shipped_case_reaches_the_corner_that_it_names(pipeline):
    run = pipeline()
    assert run.observables["corner"] == 399800
    assert run.stdout.endswith("Solution validates\n")
    seconds = run.results["timers"]["loop"]["max"] / 100
    rate = pytest.approx(2e-6 * 1999**2 / seconds)
    assert run.results["rate"] == {"value": rate, "unit": "MFlop/s"}


@pytest.mark.parametrize(
    ("ranks", "cells", "rows", "gpu_aware"),
    [
        pytest.param(1, "1103 211", "auto", "auto", marks=pytest.mark.quick),
        pytest.param(3, "1103 211", 37, "auto", marks=pytest.mark.quick),
        (4, "1103 211", "auto", "no"),
        (4, "5 7", 1, "auto"),
    ],
)
def test_random_edges_equal_a_plain_loop(pipeline, ranks, cells, rows, gpu_aware):
    keys = {"pipeline_cells": cells, "pipeline_edges": "random", "pipeline_rows_per_message": rows}
    run = pipeline(
        ranks=ranks, run_steps=3, output_snapshot_every=3, parallel_gpu_aware=gpu_aware, **keys
    )
    start = run.snapshot(0)["grid"]
    assert start.shape == tuple(int(count) for count in reversed(cells.split()))
    for edge in (start[0], start[:, 0]):
        assert (np.floor(edge) == np.arange(edge.size)).all()
        assert np.unique(edge % 1).size == edge.size
    wanted = plain_sweeps(start, 3)
    assert run.snapshot()["grid"].tobytes() == wanted.tobytes()
    assert run.digest == f"{file_format.digest(wanted[1:, 1:]):016x}"


def test_a_seed_gets_a_warning_unless_the_edges_are_random(pipeline):
    keys = {"pipeline_cells": "20 20", "run_seed": 2}
    assert "seed has no effect" in pipeline("--dry-run", **keys).stderr
    assert "seed" not in pipeline("--dry-run", pipeline_edges="random", **keys).stderr


def test_weak_run_on_three_ranks_goes_on_with_four(pipeline):
    keys = {"pipeline_edges": "random", "run_steps": 5}
    unbroken = pipeline(out="unbroken", pipeline_cells="450 40", **keys)
    keys |= {"pipeline_cells": "150 40", "run_scaling": "weak"}
    pipeline(ranks=3, checkpoint_every=2, **{**keys, "run_steps": 2})
    resumed = pipeline("--restart", "auto", ranks=4, pipeline_rows_per_message=7, **keys)
    assert (resumed.results["first_step"], resumed.digest) == (2, unbroken.digest)
    assert resumed.results["checks"] == unbroken.results["checks"]


def test_checkpoint_of_format_1_from_the_cpu_build_goes_on(miniapp):
    saved = ROOT / "tests/data/pipeline-format1.h5"
    keys = {"ini": saved.with_suffix(".ini"), "output_snapshot_every": 100}
    resumed = miniapp("--restart", saved, ranks=2, **keys)
    assert resumed.results["first_step"] == 2
    assert resumed.digest == miniapp(out="unbroken", **keys).digest
    with h5py.File(saved) as file:
        assert (resumed.snapshot()["grid"] == plain_sweeps(file["grid"][...], 3)).all()


@pytest.mark.parametrize(
    ("cell", "failing"), [((4, 9), {"wrong_cells"}), ((-1, -1), {"corner", "wrong_cells"})]
)
def test_checks_fail_on_one_damaged_cell(miniapp, tmp_path, cell, failing):
    saved, damaged = ROOT / "tests/data/pipeline-format1.h5", tmp_path / "damaged.h5"
    damaged.write_bytes(saved.read_bytes())
    with h5py.File(damaged, "r+") as file:
        file["grid"][cell] *= 1 + 1e-7
    file_format.seal(damaged)
    run = miniapp("--restart", damaged, ini=saved.with_suffix(".ini"), ranks=3, code=3)
    assert {name for name, check in run.results["checks"].items() if not check["passed"]} == failing
    assert "Solution validates" not in run.stdout


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("pipeline.cells=4 100", "3 columns to compute, for 4 ranks"),
        ("pipeline.cells=1e8 1e8", "too large"),
        ("parallel.decomposition=2 2", "ranks lie along x"),
    ],
)
def test_bad_keys(pipeline, override, said):
    assert said in pipeline(override, "--dry-run", "--ranks", 4, code=2).message


@pytest.mark.long
@pytest.mark.parametrize(
    ("columns", "rows"), [(16385, 16385), pytest.param(66001, 65603, marks=needs_gpu)]
)
def test_past_2_gib_and_past_2_to_the_32_cells(pipeline, columns, rows):
    keys = {"pipeline_cells": f"{columns} {rows}", "run_steps": 3}
    assert pipeline(**keys).observables["corner"] == 3 * (columns + rows - 2)
    assert pipeline(pipeline_edges="random", **keys).results["checks"]["wrong_cells"]["value"] == 0
