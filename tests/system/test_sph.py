"""SPH's equations, probes and checks, on one rank."""

import re

import numpy as np
import pytest
from plain_sph import Fluid


def state(snapshot, kind=0):
    chosen = snapshot["kind"] == kind
    return [snapshot[name][chosen] for name in ("position", "velocity", "density")]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("dims", "integrator", "viscosity", "precision", "tolerance"),
    [
        (2, "verlet", 0, "double", 1e-10),
        (2, "symplectic", 0.01, "double", 1e-10),
        (3, "verlet", 0.01, "double", 1e-10),
        (3, "symplectic", 0, "mixed", 1e-4),
        (2, "verlet", 0.01, "mixed", 1e-4),
    ],
)
def test_steps_follow_a_plain_loop(sph, dims, integrator, viscosity, precision, tolerance):
    def vector(x, y, up):
        return f"{x} {up}" if dims == 2 else f"{x} {y} {up}"

    run = sph(
        f"tank.max={vector(0.5, 0.2, 0.3)}",
        f"fluid.water.max={vector(0.25, 0.2, 0.2)}",
        f"fluid.drop.min={vector(0.3, 0.05, 0.05)}",
        f"fluid.drop.max={vector(0.45, 0.15, 0.2)}",
        f"fluid.drop.velocity={vector(-1.3, 0.2, -0.3)}",
        sph_sound_speed=20,
        sph_smoothing=1.5,
        sph_artificial_viscosity=0.1,
        sph_viscosity=viscosity,
        sph_integrator=integrator,
        sph_precision=precision,
        run_steps=12,
        output_report_every=1,
        output_snapshot_every=12,
    )
    assert run.observables["list_builds"] > 1
    gravity = -9.81 * np.eye(3)[dims - 1]
    fluid = Fluid(dims, 0.05, 0.075, 20, gravity, 0.1, 0.1, viscosity, no_slip=viscosity > 0)
    first = run.snapshot(0)
    steps = np.diff(run.column("time"))
    wanted = getattr(fluid, integrator)(state(first, 1)[0], *state(first), steps)
    for before, found, after in zip(state(first), state(run.snapshot()), wanted, strict=True):
        assert np.abs(found - after).max() < tolerance * np.abs(after - before).max()


def test_the_defaults_are_water_at_rest_in_an_open_tank(sph):
    run = sph("fluid.water.max=2 0.6", output_snapshot_every=1)
    settings = run.results["input"]
    assert settings["sph"]["sound_speed"] == pytest.approx(20 * np.sqrt(9.81 * 0.6))
    assert (settings["tank"]["top"], settings["tank"]["walls"]) == ("open", "free-slip")
    assert run.observables["fluid_particles"] == 40 * 12
    snapshot = run.snapshot()
    wet = (snapshot["kind"] == 0) | (np.abs(snapshot["position"][:, 1] + 0.025) < 1e-9)
    wet &= np.abs(snapshot["position"][:, 0] - 1) < 1
    depth = 0.6 - snapshot["position"][wet, 1]
    assert snapshot["pressure"][wet] == pytest.approx(9810 * depth, rel=0.003)


def test_probes_read_a_known_state(sph):
    probes = {
        "floor": (["at=0.2 0"], 9810 * 0.6),
        "air": (["at=1.5 0.5"], 0),
        "speed": (["kind=velocity", "at=0.2 0.3"], 0.5),
        "down": (["kind=velocity", "at=0.2 0.3", "along=-y"], 0.4),
        "depth": (["kind=height", "at=0.1"], 0.6),
        "dry": (["kind=height", "at=1.5"], 0),
        "front": (["kind=front"], 0.5),
        "top": (["kind=front", "along=y"], 0.6),
    }
    keys = [f"probe.{name}.{key}" for name, (keys, _) in probes.items() for key in keys]
    run = sph("fluid.water.velocity=0.3 -0.4", *keys)
    for name, (_, wanted) in probes.items():
        assert run.column(name)[0] == pytest.approx(wanted, rel=0.003), name


def test_a_shaken_tank_leaves_free_fluid_behind(sph):
    drop = ["fluid.water.min=0.9 0.4", "fluid.water.max=1.1 0.6", "probe.front.kind=front"]
    keys = {"tank_shake_amplitude": "0.1 0", "tank_shake_period": 1, "run_end_time": 0.4}
    run = sph(*drop, sph_gravity=0, sph_sound_speed=10, run_steps=999, **keys)
    tank = 0.1 * (np.cos(2 * np.pi * run.results["time"]) - 1)
    assert run.observables["front"] == pytest.approx(1.1 - tank, abs=1e-4)


def test_spray_that_leaves_the_top_is_counted(sph):
    spray = ["fluid.spray.min=1.8 0.9", "fluid.spray.max=1.9 1", "fluid.spray.velocity=3 9"]
    run = sph(*spray, run_steps=500, output_snapshot_every=500)
    assert (run.observables["spilled_particles"], run.observables["fluid_particles"]) == (4, 120)
    assert np.all(state(run.snapshot(), kind=2)[0][:, :2] > (2, 1))


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_rate_counts_only_the_fluid_that_is_left(sph, ranks):
    spray = ["fluid.spray.min=1.6 0.8", "fluid.spray.velocity=6 9", "fluid.water.max=0.2 0.2"]
    run = sph(*spray, run_steps=500, output_report_every=1, ranks=ranks)
    fluid = run.column("fluid_particles")
    assert fluid[-1] < 0.6 * fluid[0]
    moved = 1e6 * run.results["rate"]["value"] * run.results["timers"]["loop"]["max"]
    assert fluid[1:].sum() - 0.5 < moved < fluid[:-1].sum() + 0.5


def test_water_thrown_far_above_the_tank_falls_back(sph):
    """One drop gets further above the other than fixed-point coordinates reach."""
    keys = ["tank.max=0.5 0.5", "fluid.water.min=0.25 0.2", "fluid.water.max=0.3 0.25"]
    keys += ["fluid.high.min=0.25 0.45", "fluid.high.max=0.3 0.5", "fluid.high.velocity=0 30"]
    keys += ["fluid.water.velocity=0 20", "probe.top.kind=front", "probe.top.along=y"]
    run = sph(*keys, sph_precision="mixed", run_end_time=4, run_steps=10**6)
    time = run.column("time")
    assert run.column("top") == pytest.approx(0.5 + 30 * time - 9.81 / 2 * time**2, abs=1e-4)
    assert run.column("top").max() > run.column("top")[-1] + 4
    assert (run.observables["spilled_particles"], run.observables["fluid_particles"]) == (0, 2)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_fault_of_a_particle_that_spills_at_once_ends_the_run(sph, ranks):
    """Two drops close in on each other, and cross the rim side by side."""
    keys = ["fluid.water.min=1.7 0.95", "fluid.water.max=1.75 1", "fluid.water.velocity=8 18"]
    keys += ["fluid.low.min=1.7 0.7", "fluid.low.max=1.75 0.75", "fluid.low.velocity=8 20"]
    keys += ["sph.sound_speed=20"]
    free = sph(*keys, run_steps=450, output_report_every=1, out="free")
    step = np.argmax(free.column("spilled_particles") > 0)
    assert free.column("fluid_particles")[step] == 0
    before = free.column("max_density")[:step].max() / 1000 - 1
    run = sph(*keys, run_steps=450, sph_density_tolerance=before * 1.0001, ranks=ranks, code=3)
    assert run.observables["fluid_particles"] == 0
    assert run.results["step"] == step
    assert "left the bounds on the density" in run.message


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_particle_through_a_wall_says_where_and_when(sph, ranks):
    shot = ["fluid.shot.min=1.8 0.5", "fluid.shot.max=1.85 0.55", "fluid.shot.velocity=100 0"]
    keys = {"sph_sound_speed": 20, "sph_density_tolerance": 10, "run_steps": 500}
    run = sph(*shot, ranks=ranks, code=3, sph_bulk_viscosity=0, **keys)
    time, x, y = re.search(r"t = (\S+), .* at \((\S+), (\S+)\) went through", run.message).groups()
    assert (float(x), float(y)) == pytest.approx((2.025, 0.525), abs=0.005)
    assert float(time) == pytest.approx(0.002, rel=0.1)
    assert not run.results["valid"]


def test_too_soft_a_fluid_fails_and_is_not_saved(sph):
    keys = {"sph_sound_speed": 8, "sph_density_tolerance": 0.1, "checkpoint_every": 999}
    run = sph("fluid.water.velocity=0 -2", run_steps=500, ranks=2, code=3, **keys)
    assert "left the bounds on the density" in run.message
    assert run.results["checks"]["density"]["value"] > 0.1
    assert run.steps_of("checkpoint") == []
