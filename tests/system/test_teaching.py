"""Plain kernels, and what a dry run tells of a decomposition."""

import re

import pytest

MIXED = "md.precision=mixed md.thermostat=nose-hoover"
CASES = [
    "heat2d heat.cells=301x203 heat.initial=random heat.source=3 run.steps=21",
    "heat3d heat.cells=70x45x33 heat.boundary=insulated heat.precision=single run.steps=9",
    "lj_melt md.lattice_cells=10x6x6 md.temperature=3 run.steps=30",
    f"kob_andersen md.lattice_cells=10x6x6 {MIXED} run.steps=30",
    "dambreak2d sph.spacing=0.04 sph.precision=mixed run.steps=60 output.snapshot_every=0",
    "cavity sph.spacing=0.03 sph.precision=double sph.integrator=symplectic run.steps=20",
    "sgemm sgemm.size=131 run.steps=2",
]


@pytest.mark.quick
@pytest.mark.parametrize("case", CASES)
def test_plain_kernels_give_the_bits_of_the_tuned_ones(shipped, case):
    tuned = shipped(*case.split(), out="tuned")
    plain = shipped(*case.split(), run_kernels="Plain", ranks=3)
    assert (plain.digest, plain.observables) == (tuned.digest, tuned.observables)


def test_a_restart_may_change_the_kernels(miniapp):
    miniapp(run_steps=20, checkpoint_every=20)
    assert miniapp("--restart", "auto", run_kernels="plain").digest == miniapp(out="whole").digest


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("heat2d run.kernels=fast", "It takes: tuned, plain"),
        ("heat2d run.kernels=plain heat.steps_per_pass=4", "needs run.kernels = tuned"),
        ("eam_copper run.kernels=plain", "is for Lennard-Jones"),
        ("pipeline run.kernels=plain", "It takes: tuned."),
    ],
)
def test_kernels_that_cannot_be_had_are_refused(shipped, command, words):
    assert words in shipped(*command.split(), code=2).message


def dry_run(run, ranks, *keys, **more):
    text = run(*keys, "--dry-run", "--ranks", ranks, **more).stdout
    return dict(re.findall(r"^([A-Z][a-z ]+): +(.*)", text, re.MULTILINE))


@pytest.mark.parametrize(
    ("asked", "ranks", "grid"),
    [("1 1 *", 6, "1 x 1 x 6"), ("2x*x1", 6, "2 x 3 x 1"), ("* *", 9, "3 x 3 x 1")],
)
def test_a_star_takes_the_ranks_that_are_left(miniapp, asked, ranks, grid):
    told = dry_run(miniapp, ranks, heat_cells="60 60 60", parallel_decomposition=asked)
    assert told["Decomposition"].startswith(grid)


def test_a_star_runs_and_is_recorded(miniapp):
    run = miniapp(ranks=3, parallel_decomposition="* 1")
    assert run.results["decomposition"] == [3, 1]
    assert run.results["input"]["parallel"]["decomposition"] == ["*", 1]
    assert "multiple of 2" in miniapp(ranks=3, parallel_decomposition="2 *", code=2).message
    assert "out of range" in miniapp(parallel_decomposition="0 1", code=2).message


def test_a_dry_run_counts_the_halo(miniapp):
    """A block of 128 x 128 cells has ghosts 4 deep on all sides: 136^2 - 128^2 = 2112."""
    told = dry_run(miniapp, 9, heat_cells="384 384", heat_steps_per_pass=4)
    assert told["Neighbours"].startswith("8,")
    assert told["Halo per step"].startswith(f"2 messages with about {2112 * 8 / 4 / 1024:.1f} KiB")
    assert told["Ghosts"].startswith(f"{100 * 2112 / 128**2:.3g}%")


def test_a_dry_run_counts_the_ghosts_of_particles(md):
    keys = {"md_lattice_cells": 20, "parallel_decomposition": "* 1 1"}
    told = dry_run(md, 2, **keys)
    assert told["Neighbours"].startswith("1,")
    layers, box = 2 * 2.8, 20 * (4 / 0.8442) ** (1 / 3)
    at_least = layers * (box + layers) ** 2 / (box**3 / 2)
    assert at_least < float(told["Ghosts"].split("%")[0]) / 100 < 1.1 * at_least
