"""The checks say what they compared, and raise no false alarm. test_faults.py has them fail."""

import random
import re

import pytest
from atoms import COPPER, shaken_crystal

SMALL = {
    "heat2d": ["heat.cells=60 50"],
    "lj_melt": ["md.lattice_cells=4"],
    "dambreak2d": ["sph.spacing=0.01", "output.snapshot_every=0"],
    "pipeline": ["pipeline.cells=30 20"],
    "sgemm": ["sgemm.size=32"],
}
NEED_STEPS = {
    "heat2d": {"heat_balance", "ghosts", "replay"},
    "lj_melt": {"energy_drift", "momentum_drift", "ghosts", "replay"},
    "dambreak2d": {"ghosts", "replay"},
    "pipeline": {"corner", "wrong_cells"},
    "sgemm": {"product"},
}


def idle_checks(run):
    """Those that compared nothing, of which the report and results.json must say the same."""
    idle = {name for name, count in run.results["compared"].items() if count == 0}
    assert set(re.findall(r"^(\w+) .* compared nothing$", run.stdout, re.MULTILINE)) == idle
    return idle


@pytest.mark.parametrize("name", SMALL)
def test_without_a_step_nothing_is_compared(shipped, name):
    assert idle_checks(shipped(name, *SMALL[name], run_steps=0)) == NEED_STEPS[name]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.quick] * ("ghosts" in NEED_STEPS[name]))
        for name in SMALL
    ],
)
def test_the_shortest_runs_are_audited(shipped, name):
    run = shipped(name, *SMALL[name], run_steps=3, ranks=2)
    assert not idle_checks(run)
    for check in NEED_STEPS[name]:
        count = run.results["compared"][check]
        assert re.search(rf"^{check} .* ok, {count} compared$", run.stdout, re.MULTILINE)


def test_a_field_that_stands_still_proves_nothing_of_the_kernel(miniapp, tmp_path):
    (tmp_path / "flat.dat").write_text("# 3 3\n" + "7 7 7\n" * 3)
    assert "replay" in idle_checks(miniapp(heat_file="flat.dat"))


@pytest.mark.parametrize("name", ["heat2d", "lj_melt", "dambreak2d"])
def test_each_scheduled_checkpoint_is_audited(shipped, name):
    once = shipped(name, *SMALL[name], run_steps=1, ranks=2).results["compared"]["ghosts"]
    often = shipped(name, *SMALL[name], run_steps=60, ranks=2, checkpoint_every=10, out="often")
    assert often.results["compared"]["ghosts"] > 5 * once > 0


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_term_beyond_the_range_of_the_thermostats_sum_fails_the_run(md, tmp_path, ranks):
    """In one step the strained crystal gets far hotter than the sum was scaled for."""
    path = shaken_crystal((4, 4, 4), 1.7, speed=0).write(tmp_path / "strained.data")
    keys = {"md_thermostat": "nose-hoover", "md_temperature": 1e-12, "checkpoint_every": 1}
    run = md(md_data_file=path, run_steps=50, ranks=ranks, code=3, **keys)
    assert '"exact_sums" failed at step 1:' in run.message
    assert not run.steps_of("checkpoint")


def draw_heat(draw):
    dims = draw.choice([2, 3])
    scale = 10 ** draw.uniform(-4, 2)
    keys = {
        "heat.cells": " ".join(str(draw.choice([6, 7, 19, 45])) for _ in range(dims)),
        "heat.spacing": " ".join(str(scale * draw.uniform(1, 3)) for _ in range(dims)),
        "heat.diffusivity": (diffusivity := 10 ** draw.uniform(-7, 2)),
        "heat.source": draw.choice([0, 0, 3, -0.5]) * diffusivity / scale**2,
        "heat.initial": draw.choice(["disc", "sine", "random"]),
        "heat.precision": draw.choice(["double", "single"]),
        "heat.steps_per_pass": draw.randint(1, 16 if dims == 2 else 4),
        "run.steps": draw.choice([1, 30, 700]),
    }
    for axis in "xyz"[:dims]:
        faces = draw.choices(["fixed", "insulated", 293.15, -4], k=2)
        faces = draw.choice([faces, faces, ["insulated"] * 2, ["periodic"] * 2])
        keys[f"heat.boundary_{axis}_min"], keys[f"heat.boundary_{axis}_max"] = faces
    return keys


def draw_md(draw):
    keys = {
        "md.lattice_cells": " ".join(str(draw.randint(low, 7)) for low in (3, 3, 7)),
        "md.thermostat": draw.choice(["none", "langevin", "nose-hoover"]),
        "md.precision": draw.choice(["double", "mixed"]),
        "md.rebuild_every": draw.choice([0, 0, 3]),
        "run.steps": draw.choice([1, 2, 45]),
    }
    if draw.random() < 0.3:
        return {**keys, "md.eam_file": COPPER, "md.temperature": draw.uniform(10, 3000)}
    return {
        **keys,
        "md.density": draw.uniform(0.05, 1),
        "md.temperature": draw.uniform(0.1, 3),
        "md.dt": draw.uniform(0.001, 0.004),
        "md.cutoff": draw.uniform(2, 3),
        "md.shift": draw.choice(["yes", "no"]),
        "type.2.mass": draw.uniform(1, 20),
        "type.2.sigma": draw.uniform(0.8, 1),
    }


def draw_sph(draw):
    dims = draw.choice([2, 2, 3])

    def vector(x, across, up):
        return f"{x} {across} {up}" if dims == 3 else f"{x} {up}"

    keys = {
        "sph.spacing": 0.05,
        "sph.integrator": draw.choice(["verlet", "symplectic"]),
        "sph.precision": draw.choice(["double", "mixed"]),
        "sph.viscosity": draw.choice([0, 1e-3, 0.05]),
        "sph.shifting": draw.choice(["yes", "no"]),
        "sph.smoothing": draw.uniform(1.3, 2),
        "tank.max": vector(1.5, 0.3, 0.6),
        "tank.periodic": draw.choice(["none", "none", "x"]),
        "fluid.water.max": vector(draw.choice([0.5, 1.5]), 0.3, draw.choice([0.3, 0.45])),
        "fluid.water.velocity": vector(draw.uniform(-2, 2), 0.3, draw.uniform(-0.5, 1)),
        "run.steps": draw.choice([1, 2, 45]),
    }
    if draw.random() < 0.3:
        keys |= {"obstacle.step.min": vector(0.7, 0.1, 0)}
        keys |= {"obstacle.step.max": vector(0.9, 0.3, 0.2)}
    return keys


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    ("workload", "draw_keys"), [("heat", draw_heat), ("md", draw_md), ("sph", draw_sph)]
)
def test_sound_runs_raise_no_alarm(miniapp, tmp_path, workload, draw_keys, seed):
    """Every checkpoint brings an audit."""
    draw = random.Random(seed)
    keys = draw_keys(draw)
    keys["checkpoint.every"] = keys["run.steps"] // 6 + 1
    (tmp_path / "drawn.ini").write_text(f"[run]\nworkload = {workload}\n")
    overrides = [f"{key}={value}" for key, value in keys.items()]
    run = miniapp(*overrides, ini="drawn.ini", ranks=draw.choice([1, 1, 2]))
    assert "Solution validates" in run.stdout
    assert run.results["compared"]["replay"] > 0
