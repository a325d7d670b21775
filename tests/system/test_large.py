"""Large sizes, some past 32 bits."""

import math
import shutil

import pytest
from conftest import ROOT, needs_gpu

pytestmark = pytest.mark.long


@needs_gpu
@pytest.mark.parametrize(
    ("cells", "precision"), [("66000 65600", "double"), ("1700 1640 1600", "single")]
)
def test_more_than_2_to_the_32_cells_on_one_rank(miniapp, cells, precision):
    keys = {"heat_cells": cells, "heat_precision": precision, "heat_initial": "sine"}
    run = miniapp(heat_mode=100, **keys)
    assert run.results["checks"]["analytic_solution"]["passed"]
    counts = [int(count) for count in cells.split()]
    at_the_limit = sum(math.cos(100 * math.pi / (count + 1)) for count in counts) / len(counts)
    decay = ((1 + at_the_limit) / 2) ** 37  # the default step is half the stability limit
    assert run.results["observables"]["max_temperature"] == pytest.approx(decay, rel=2e-5)
    assert miniapp(heat_mode=100, heat_steps_per_pass=1, **keys).digest == run.digest


def test_checkpoint_of_more_than_2_gib_per_rank(miniapp):
    keys = {"heat_cells": "24000 23000", "heat_initial": "random"}
    wanted = miniapp(out="unbroken", run_steps=9, **keys).digest
    saved = miniapp(ranks=2, run_steps=4, checkpoint_every=4, **keys)
    assert saved.path_of("checkpoint", 4).stat().st_size > 2 * 2**31
    resumed = miniapp("--restart", "auto", run_steps=9, **keys)
    shutil.rmtree(saved.folder)
    assert (resumed.results["first_step"], resumed.digest) == (4, wanted)


@needs_gpu
@pytest.mark.parametrize("name", ["heat2d", "heat3d"])
def test_benchmarks_take_under_17_bytes_per_cell(miniapp, name):
    results = miniapp(ini=ROOT / f"inputs/bench/{name}.ini", run_steps=16).results
    assert 16 < results["memory"]["peak_device_bytes"] / math.prod(results["size"]) < 17
