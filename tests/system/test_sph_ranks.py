"""SPH gives the same bits on any ranks and across restarts, and shares out its work."""

import shutil

import numpy as np
import pytest
from conftest import ROOT, too_slow_sanitized
from surfaces import box, write_binary

PROBES = ["probe.front.kind=front", "probe.depth.kind=height"]

# All are fast, so that lists are rebuilt and particles change ranks within a few steps.
CASES = {
    "splash": [
        "fluid.water.velocity=4 0",
        "fluid.spray.min=1.9 0.9",
        "fluid.spray.velocity=2 6",
        "obstacle.step.min=0.6 0",
        "obstacle.step.max=0.8 0.2",
        "probe.depth.at=0.4",
        "probe.p.at=0.6 0.1",
    ],
    "lid": [
        "fluid.water.max=2 1",
        "fluid.water.vortex_speed=1",
        "tank.periodic=x",
        "tank.sliding_velocity=1 0",
        "sph.viscosity=0.01",
        "sph.gravity=0",
        "probe.depth.at=0",
    ],
    "shaken": [
        "tank.max=1.2 0.3 0.3",
        "fluid.water.max=0.5 0.3 0.25",
        "fluid.water.velocity=3 0.5 0",
        "tank.shake_amplitude=0.02 0.01 0",
        "tank.shake_period=0.5",
        "sph.smoothing=1.3",
        "sph.shifting=yes",
        "probe.depth.at=0.3 0.1",
    ],
}


def outcome(run):
    return run.digest, run.results["time"], run.observables, run.results["checks"]


@pytest.mark.parametrize(
    ("case", "integrator", "precision"),
    [
        pytest.param("splash", "verlet", "mixed", marks=pytest.mark.quick),
        ("splash", "symplectic", "double"),
        ("lid", "verlet", "double"),
        ("lid", "symplectic", "mixed"),
        pytest.param("shaken", "symplectic", "double", marks=pytest.mark.quick),
        ("shaken", "verlet", "mixed"),
    ],
)
@pytest.mark.sweep
def test_a_relay_of_restarts_on_other_ranks(sph, case, integrator, precision):
    keys = [*CASES[case], *PROBES, f"sph.integrator={integrator}", f"sph.precision={precision}"]
    unbroken = sph(*keys, run_steps=70, out="unbroken")
    assert unbroken.observables["list_builds"] > 7
    legs = [
        (3, 19, {"parallel_overlap": "no"}),
        (2, 32, {"parallel_gpu_aware": "no", "sph_balance": "no", "output_report_every": 1}),
        (8, 45, {"parallel_decomposition": "2 2 2" if case == "shaken" else "4 2"}),
        (1, 46, {"env": {"OMP_NUM_THREADS": "3"}}),
        (4, 70, {"parallel_gpu_aware": "no"}),
    ]
    for ranks, last, leg in legs:
        run = sph(
            *keys, "--restart", "auto", ranks=ranks, run_steps=last, checkpoint_every=99, **leg
        )
    assert run.results["first_step"] == 46
    assert outcome(run) == outcome(unbroken)


@pytest.mark.parametrize("balance", ["yes", "no"])
def test_unbroken_runs_on_any_ranks(sph, balance):
    keys = [*CASES["splash"], *PROBES, "run.steps=100"]
    wanted = sph(*keys)
    assert wanted.observables["spilled_particles"] > 0
    for ranks, aware in [(2, "auto"), (3, "no"), (4, "auto"), (8, "no")]:
        run = sph(*keys, ranks=ranks, parallel_gpu_aware=aware, sph_balance=balance)
        assert outcome(run) == outcome(wanted)


@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_a_jet_far_above_the_tank_is_the_same_on_any_ranks(sph, precision):
    keys = ["tank.max=1 0.2", "fluid.water.max=0.5 0.2", "fluid.water.velocity=0.2 9"]
    keys += ["probe.top.kind=front", "probe.top.along=y", f"sph.precision={precision}"]
    unbroken = sph(*keys, run_steps=1200, out="unbroken")
    assert unbroken.observables["top"] > 1.8
    for ranks, last in ("1 2", 300), ("2 2", 700), ("2 1", 1200):
        leg = {"parallel_decomposition": ranks, "ranks": 4 if ranks == "2 2" else 2}
        run = sph(*keys, "--restart", "auto", run_steps=last, checkpoint_every=9999, **leg)
    assert outcome(run) == outcome(unbroken)


def test_restart_at_every_step_between_rebuilds(sph):
    keys = [*CASES["splash"], *PROBES, "run.steps=12"]
    unbroken = sph(*keys, checkpoint_every=1, checkpoint_keep=20, out="unbroken")
    assert unbroken.observables["list_builds"] > 2
    for step in range(1, 9):
        resumed = sph(*keys, "--restart", unbroken.path_of("checkpoint", step), "--overwrite")
        assert (resumed.results["first_step"], outcome(resumed)) == (step, outcome(unbroken))


@too_slow_sanitized
def test_the_cuts_move_with_the_water(shipped):
    keys = {"sph_spacing": 0.0038, "ranks": 4, "run_end_time": 0.12, "output_snapshot_every": 300}
    still, moving = (shipped("dambreak2d", sph_balance=on, out=on, **keys) for on in ("no", "yes"))
    assert outcome(still) == outcome(moving)
    assert still.results["imbalance"] > 2
    assert moving.results["imbalance"] < 1.3
    for step in moving.steps_of("snapshot"):
        snapshot = moving.snapshot(step)
        owned = np.bincount(snapshot["rank"][snapshot["kind"] == 0])
        assert owned.max() < 1.6 * owned.sum() / 4


@pytest.mark.long
def test_a_whole_dam_break_is_balanced(shipped):
    run = shipped("dambreak2d", ranks=4)
    print(f"\nimbalance: {run.results['imbalance']:.4g}")
    assert run.results["imbalance"] <= 1.15


def test_weak_scaling_repeats_the_tank_and_keeps_its_size(sph):
    keys = [
        "tank.periodic=x",
        "fluid.water.velocity=2 0",
        "run.scaling=weak",
        "checkpoint.every=99",
    ]
    one = sph(*keys, run_steps=30, out="one")
    assert sph(*keys, ranks=3, run_steps=10).results["size"] == [120, 20]
    three = sph(*keys, "--restart", "auto", run_steps=30)
    for name in "particles", "kinetic_energy", "potential_energy":
        assert three.observables[name] == pytest.approx(3 * one.observables[name], rel=1e-6)


def test_a_restart_may_change_the_physics_but_not_the_scene(sph, tmp_path):
    write_binary(tmp_path / "a.stl", box((1, 0, -1), (1.3, 0.2, 1)))
    keys = ["obstacle.a.stl=a.stl", "checkpoint.every=99", "--restart", "auto"]
    sph(*keys, "probe.old.at=0 0", run_steps=5)
    run = sph(*keys, "probe.new.kind=front", run_steps=9, sph_precision="mixed", sph_skin=0.4)
    assert "[sph] skin was 0.15" in run.stderr
    assert list(np.isnan(run.column("new"))) == [1, 1, 0]
    assert not np.isnan(run.column("old")).any()
    assert 0.5 < run.column("new")[-1] < 0.501
    assert "spacing" in sph(*keys, sph_spacing=0.04, code=2).message
    write_binary(tmp_path / "a.stl", box((1.1, 0, -1), (1.4, 0.2, 1)))
    assert "a.stl has other contents" in sph(*keys, code=2).message


def test_the_first_format_still_opens(miniapp, tmp_path):
    """The values are those of the unbroken run which wrote the checkpoint."""
    saved = shutil.copy(ROOT / "tests/data/sph-format1.h5", tmp_path)
    run = miniapp("--restart", saved, ini=ROOT / "tests/data/sph-format1.ini")
    assert (run.results["first_step"], run.results["step"]) == (13, 30)
    assert run.results["time"] == pytest.approx(0.0120521207731, rel=1e-9)
    assert run.observables["kinetic_energy"] == pytest.approx(180.171565864, rel=1e-9)
