"""SPH gives the same bits with its neighbour list and without, and drops one that does not fit."""

import re

import pytest
from conftest import needs_gpu
from sph_solids import busy_scene
from test_sph_ranks import outcome


def searching(run):
    """How many ranks have no list, by the banner and at the end."""
    lines = re.findall(r"^Method.*", run.stdout, re.MULTILINE)
    return [
        0 if "from a list" in line else int(re.search(r"on (\d+) of", line)[1]) for line in lines
    ]


def peak(run):
    return run.results["memory"]["peak_device_bytes"]


@pytest.mark.parametrize(
    ("dims", "integrator", "precision"),
    [
        (2, "verlet", "double"),
        pytest.param(2, "symplectic", "mixed", marks=pytest.mark.long),
        pytest.param(3, "symplectic", "mixed", marks=pytest.mark.long),
        pytest.param(3, "verlet", "double", marks=pytest.mark.long),
    ],
)
def test_bodies_are_the_same_without_the_list(sph, tmp_path, dims, integrator, precision):
    keys = [*busy_scene(tmp_path, dims), f"sph.integrator={integrator}"]
    keys += [f"sph.precision={precision}"]
    listed = sph(*keys, run_steps=36, out="listed")
    assert listed.observables["list_builds"] > 3
    assert searching(listed) == [0, 0]
    for ranks, last, kernels in (3, 14, "tuned"), (1, 23, "plain"), (1, 36, "tuned"):
        leg = {"ranks": ranks, "run_steps": last, "run_kernels": kernels}
        run = sph(*keys, "--restart", "auto", checkpoint_every=99, sph_list_memory=0, **leg)
        assert searching(run) == [ranks, ranks]
    assert (run.digest, run.observables) == (listed.digest, listed.observables)


def test_a_rank_drops_its_list_as_it_fills_with_water(sph):
    keys = ["fluid.water.velocity=6 0", "fluid.water.max=0.5 0.4", "tank.max=1.1 1"]
    keys += ["sph.balance=no", "run.steps=160", "parallel.decomposition=2 1"]
    listed = sph(*keys[:-1])
    run = sph(*keys, ranks=2, sph_list_memory=0.008)
    assert searching(run) == [1, 2]
    assert outcome(run) == outcome(listed)


def test_a_wide_kernel_takes_a_search_several_turns(sph):
    keys = ["tank.max=0.55 0.55 0.6", "fluid.water.max=0.55 0.55 0.5", "tank.periodic=x y"]
    keys += [
        "fluid.water.velocity=3 0.5 0",
        "sph.smoothing=3",
        "sph.precision=mixed",
        "run.steps=1",
    ]
    listed, searched = sph(*keys), sph(*keys, sph_list_memory=0)
    assert outcome(searched) == outcome(listed)
    assert listed.column("dt")[1] < 0.95 * listed.column("dt")[0], "the floor strains the fluid"
    for run in listed, searched:
        assert run.results["compared"]["replay"] > 0


@pytest.mark.long
@needs_gpu
@pytest.mark.parametrize(("limit", "most"), [("auto", 1000), (0, 320)])
def test_the_bytes_of_a_particle_in_the_large_dam_break(shipped, limit, most):
    run = shipped("bench/dambreak_7m", run_steps=20, sph_list_memory=limit)
    assert peak(run) < most * run.observables["fluid_particles"]
