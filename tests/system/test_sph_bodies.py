"""What moves in SPH: obstacles and tanks as they are told, and floating bodies."""

import re

import numpy as np
import pytest
from sph_solids import (
    DRY,
    DRY_3D,
    FULL_3D,
    GRAVITY,
    STILL,
    about,
    body_of,
    busy_scene,
    obstacle,
    turned,
    until,
    write_table,
)
from surfaces import box, write_binary

# ---- Prescribed motion ----


def test_a_flap_and_a_gate_go_where_they_are_told(sph, tmp_path):
    write_table(tmp_path / "gate.csv", time=[0, 0.1, 0.2], y=[5, 5, 5.3], angle=[0, 0, -30])
    keys = obstacle("flap", min="0.4 0", max="0.5 0.6", pivot="0.45 0", amplitude=20, period=1)
    keys += obstacle("gate", min="1.5 0", max="1.6 0.6", motion_file="gate.csv")
    keys += ["obstacle.flap.ramp=0.5", "output.snapshot_every=1000000", "output.report_every=50"]
    run = sph(*DRY, *keys, **until(0.25))
    time = run.column("time")
    risen = time / 0.5
    flap = 20 * risen**2 * (3 - 2 * risen) * np.sin(2 * np.pi * time)
    assert run.column("flap_angle") == pytest.approx(flap)
    assert run.column("gate_y") == pytest.approx(np.interp(time, [0.1, 0.2], [0, 0.3]))
    start, end = body_of(run.snapshot(0))[:, :2], body_of(run.snapshot())[:, :2]
    of_flap = (start - (0.45, 0)) @ turned(flap[-1]) + (0.45, 0)
    of_gate = (start - (1.55, 0.3)) @ turned(-30) + (1.55, 0.6)
    assert end == pytest.approx(np.where(start[:, :1] < 1, of_flap, of_gate))


def test_a_piston_raises_the_level_and_a_zone_calms_the_water(sph, tmp_path):
    write_table(tmp_path / "push.csv", time=[0, 0.3], x=[0, 0.15])
    keys = ["tank.min=-0.2 0", "tank.max=0.8 0.6", "fluid.water.min=0 0", "fluid.water.max=0.8 0.3"]
    keys += obstacle("piston", min="-0.2 0", max="0 0.6", motion_file="push.csv")
    keys += [
        "probe.level.kind=elevation",
        "probe.level.at=0.5",
        "run.end_time=1.5",
        "run.steps=99999",
    ]
    calmed, left = sph(*keys, "damping.all.rate=8", out="calmed"), sph(*keys)
    assert calmed.column("level")[0] == pytest.approx(0, abs=1e-12)
    assert calmed.observables["level"] == pytest.approx(0.3 * (0.8 / 0.65 - 1), abs=0.01)
    assert calmed.observables["kinetic_energy"] < left.observables["kinetic_energy"] / 10


def test_a_tank_shaken_by_a_table_is_the_tank_shaken_by_its_cosine(sph, tmp_path):
    time = np.linspace(0, 1, 201)
    write_table(tmp_path / "shake.csv", time=time, x=0.05 * (np.cos(2 * np.pi * time / 0.8) - 1))
    keys = ["tank.max=0.5 0.6", "fluid.water.max=0.5 0.3", "sph.sound_speed=30", "run.end_time=0.3"]
    keys.append("run.steps=99999")
    table = sph(*keys, tank_motion_file="shake.csv", out="table").observables
    cosine = sph(*keys, tank_shake_amplitude="0.05 0", tank_shake_period=0.8).observables
    assert table["kinetic_energy"] == pytest.approx(cosine["kinetic_energy"], rel=0.005)


def test_what_is_free_in_a_turning_tank_stays_where_it_is_in_the_room(sph, tmp_path):
    """The table starts with a jerk, and both a drop and a body are left behind."""
    time = np.linspace(0, 1, 501)
    write_table(tmp_path / "roll.csv", time=time, x=0.2 * time, angle=60 * time + 90 * time**2)
    keys = ["tank.max=2 2", "fluid.water.min=1.3 1.3", "fluid.water.max=1.35 1.35"]
    keys += ["tank.motion_file=roll.csv", "tank.pivot=1 0.5", "sph.gravity=1", "sph.sound_speed=40"]
    keys += obstacle("a", min="0.6 1", max="0.8 1.2", density=500)
    run = sph(*keys, **until(0.3), output_snapshot_every=10**6)
    end, start, last = run.results["time"], run.snapshot(0), run.snapshot()
    angle, free = 60 * end + 90 * end**2, start["kind"] != 1
    in_room = (last["position"][free, :2] - (1, 0.5)) @ turned(angle) + (1 + 0.2 * end, 0.5)
    assert in_room == pytest.approx(start["position"][free, :2] - (0, end**2 / 2), abs=0.003)
    assert run.observables["a_angle"] == pytest.approx(-angle, abs=0.2)


def test_a_tank_follows_a_table_of_a_few_straight_pieces(sph, tmp_path):
    """A drop is left behind, and so shows where the tank is."""
    table = {"time": [0, 0.5, 1], "x": [0, 0, 0.4]}
    write_table(tmp_path / "push.csv", **table)
    keys = ["fluid.water.min=1 0.5", "fluid.water.max=1.05 0.55", "probe.drop.kind=front"]
    keys += ["sph.gravity=0", "tank.motion_file=push.csv", "output.report_every=10"]
    run = sph(*keys, **until(1.3))
    gone = np.interp(run.column("time"), table["time"], table["x"])
    assert 1.05 - run.column("drop") == pytest.approx(gone, abs=0.03 * 0.4)


def test_a_quick_motion_meets_the_added_mass_of_westergaard(sph):
    """At the sound speed that the depth alone asks for, the reservoir is near resonance."""
    keys = ["tank.min=-4 0", "tank.max=50 12", "fluid.water.min=0 0", "fluid.water.max=50 10"]
    keys += ["sph.spacing=1", "output.report_every=5"]
    dam = obstacle("a", min="-4 0", max="0 12", amplitude="0.001 0", period=0.25, ramp=0.25)
    run = sph(*keys, *dam, **until(0.5))
    phase, late = 8 * np.pi * run.column("time"), run.column("time") > 0.25
    waves = np.column_stack([np.sin(phase), np.cos(phase), np.ones_like(phase), phase])
    fit = np.linalg.lstsq(waves[late], run.column("a_force_x")[late], rcond=None)[0]
    assert fit[0] == pytest.approx(0.543 * 1000 * 10**2 * 0.001 * (8 * np.pi) ** 2, rel=0.1)


@pytest.mark.parametrize(
    "keys", [["tank.motion_file=a.csv"], ["tank.shake_amplitude=1e-4 0", "tank.shake_period=0.04"]]
)
def test_sound_rings_five_times_as_fast_as_the_tank_shakes(sph, tmp_path, keys):
    time = np.linspace(0, 0.2, 501)
    write_table(tmp_path / "a.csv", time=time, x=1e-4 * np.cos(2 * np.pi * time / 0.04))
    sound_speed = float(re.search(r"sound speed ([\d.]+)", sph(*keys, "--dry-run").stdout)[1])
    assert sound_speed / (4 * 0.6) == pytest.approx(5 / 0.04, rel=0.01)


def test_a_plunger_high_above_the_tank_is_whole(sph):
    keys = obstacle("a", min="1 1.8", max="1.2 2.4", amplitude="0 -1.7", period=20)
    assert len(body_of(sph(*keys, output_snapshot_every=1).snapshot())) == 4 * 12


# ---- Floating ----


def test_a_box_at_its_draft_starts_without_a_jolt(sph):
    afloat = obstacle("a", min="0.15 0.3", max="0.45 0.5", density=500)
    run = sph(*STILL, *afloat, **until(0.3), output_report_every=20)
    assert np.abs(run.column("a_y")).max() < 0.25 * 0.025
    assert run.column("max_speed").max() < 0.05 * np.sqrt(GRAVITY * 0.4)


def test_fluid_slides_over_the_steps_of_a_round_body(sph):
    """Where it strikes them, the load leaps by a third from one row to the next."""
    keys = [*STILL, "tank.periodic=x", "fluid.water.max=0.6 0.3", "sph.sound_speed=15"]
    keys += ["sph.smoothing=1.7", "sph.artificial_viscosity=0", "sph.cfl=0.35"]
    keys += obstacle("a", shape="sphere", center="0.3 0.375", radius=0.125, density=500, free="y")
    run = sph(*keys, **until(0.4), output_report_every=4)
    load = run.column("a_force_y")[10:]
    assert run.column("a_y").min() < -0.075
    assert np.abs(np.diff(load)).max() < 0.05 * load.mean()


@pytest.mark.parametrize("integrator", ["verlet", "symplectic"])
def test_bodies_and_fluid_keep_their_momentum_through_a_periodic_side(sph, integrator):
    keys = ["tank.max=1.5 1", "tank.periodic=x y", "sph.gravity=0", f"sph.integrator={integrator}"]
    keys += ["fluid.water.min=0.65 0.3", "fluid.water.max=0.9 0.7"]
    keys += obstacle("a", min="1.2 0.3", max="1.6 0.55", density=3000, velocity="3 0.2")
    keys += obstacle("b", shape="sphere", center="0.35 0.5", radius=0.15, mass=50)
    run = sph(*keys, **until(0.25), output_snapshot_every=10**6)
    start, last = run.snapshot(0), run.snapshot()
    in_b = (start["kind"] == 3) & (start["velocity"][:, 0] == 0)
    in_a = (start["kind"] == 3) & ~in_b
    fluid = 1000 * 0.05**2 * last["velocity"][last["kind"] == 0].sum(axis=0)
    bodies = 300 * last["velocity"][in_a].mean(axis=0) + 50 * last["velocity"][in_b].mean(axis=0)
    assert fluid[0] > 50
    assert fluid + bodies == pytest.approx([900, 60, 0], abs=1e-3)


def test_bodies_come_to_rest_on_the_floor_on_an_obstacle_and_on_each_other(sph):
    keys = obstacle("tilted", min="0.3 0.2", max="0.7 0.5", rotate=-15, density=2000)
    keys += obstacle("step", min="1.4 0", max="2 0.2")
    keys += obstacle("lower", min="1.5 0.3", max="1.9 0.5", density=500)
    keys += obstacle("upper", min="1.6 0.6", max="1.8 0.8", density=4000)
    keys += obstacle("thrown", min="2.5 0", max="2.9 0.2", density=500, velocity="2 0")
    run = sph(*DRY, *keys, **until(1.5), output_snapshot_every=10**6)
    ended, last = run.observables, run.snapshot()
    assert (ended["lower_y"], ended["upper_y"]) == pytest.approx((-0.1, -0.2), abs=0.003)
    assert ended["tilted_angle"] == pytest.approx(15, abs=6)
    assert ended["thrown_x"] == pytest.approx(2**2 / (2 * 0.5 * GRAVITY), rel=0.03)
    assert body_of(last)[:, 1].min() > 0.02
    assert np.abs(last["velocity"][last["kind"] == 3]).max() < 0.01


def test_a_body_that_tumbles_keeps_its_angular_momentum(sph, tmp_path):
    """It strikes a post with a corner, and flies on."""
    write_binary(tmp_path / "a.stl", box((0.3, 0.3, 0.4), (0.5, 0.7, 0.7)))
    keys = obstacle("a", stl="a.stl", density=800, velocity="1 0 0")
    keys += obstacle("post", min="0.5 0.2 0.3", max="0.55 0.35 0.45")
    run = sph(*DRY_3D, *keys, sph_gravity=0, run_steps=500, output_snapshot_every=250)
    spins = []
    for snapshot in run.snapshot(250), run.snapshot(500):
        body = snapshot["kind"] == 3
        x, v = snapshot["position"][body], snapshot["velocity"][body]
        x, v = x - x.mean(axis=0), v - v.mean(axis=0)
        inertia = (x**2).sum() * np.eye(3) - x.T @ x
        spin = np.linalg.solve(inertia, np.cross(x, v).sum(axis=0))
        spins.append((spin, (inertia + len(x) * 0.05**2 / 6 * np.eye(3)) @ spin))
    assert np.abs(spins[1][0] - spins[0][0]).max() > 0.05
    assert spins[1][1] == pytest.approx(spins[0][1], abs=1e-4 * np.abs(spins[0][1]).max())


def test_a_given_inertia_turns_with_the_shape(sph):
    keys = obstacle("a", min="0.2 0.35 0.4", max="0.8 0.65 0.6", rotate="20 -35 50", mass=40)
    keys += obstacle("a", inertia="1 4 4.5", center_of_mass="0.55 0.45 0.5")
    run = sph(*FULL_3D, *keys, run_steps=1, output_snapshot_every=0)
    turn = about(0, 20) @ about(1, -35) @ about(2, 50)
    torque = [run.column(f"a_torque_{axis}")[0] for axis in "xyz"]
    spin_rate = np.linalg.solve(turn.T @ np.diag([1, 4, 4.5]) @ turn, torque)
    angle = np.radians([run.observables[f"a_angle_{axis}"] for axis in "xyz"])
    assert angle / (run.results["time"] ** 2 / 2) == pytest.approx(spin_rate, rel=1e-3)


@pytest.mark.parametrize(
    "keys", [[], ["sph.cfl=0.05"], ["sph.viscosity=2"], ["sph.smoothing=3"], ["sph.smoothing=1.2"]]
)
def test_the_lightest_body_that_is_taken_does_not_jitter(sph, keys):
    keys = [*STILL, *keys, *obstacle("a", min="0.15 0.1", max="0.45 0.3", density=1)]
    least = re.search(r"Make it (\S+) times", sph(*keys, code=2).message)[1]
    run = sph(*keys, f"obstacle.a.density={least}", run_steps=150, output_report_every=1)
    buoyancy = 1000 * GRAVITY * 0.3 * 0.2
    assert np.abs(np.diff(run.column("a_force_y")[-30:], 2)).max() < 0.05 * buoyancy
    assert np.abs(run.column("a_torque")).max() < 1e-3 * buoyancy


def test_a_body_moves_only_where_it_is_free(sph):
    keys = obstacle("a", min="0.6 0.2", max="0.8 0.4", density=500, free="X")
    ended = sph(*keys, **until(0.3)).observables
    assert ended["a_x"] > 0.01
    assert ended["a_y"] == ended["a_angle"] == 0


def test_a_body_that_is_crushed_into_a_wall_ends_the_run(sph):
    keys = obstacle("ram", min="0.3 0", max="0.5 0.4", amplitude="-0.3 0", period=1)
    keys += obstacle("a", min="0 0", max="0.2 0.2", density=500)
    assert "went through a wall" in sph(*DRY, *keys, **until(0.3), code=3).message


# ---- Ranks and restarts ----


@pytest.mark.parametrize(
    ("dims", "integrator", "precision"),
    [
        (2, "verlet", "double"),
        (3, "symplectic", "mixed"),
        pytest.param(2, "symplectic", "mixed", marks=pytest.mark.long),
        pytest.param(3, "verlet", "double", marks=pytest.mark.long),
    ],
)
def test_bodies_are_the_same_on_any_ranks_and_across_restarts(
    sph, tmp_path, dims, integrator, precision
):
    keys = [
        *busy_scene(tmp_path, dims),
        f"sph.integrator={integrator}",
        f"sph.precision={precision}",
    ]
    unbroken = sph(*keys, run_steps=70, out="unbroken")
    assert unbroken.observables["list_builds"] > 7
    for ranks, last in (3, 20), (8, 31), (1, 55), (2, 70):
        run = sph(*keys, "--restart", "auto", ranks=ranks, run_steps=last, checkpoint_every=99)
    assert run.results["first_step"] == 55
    assert (run.digest, run.observables) == (unbroken.digest, unbroken.observables)


def test_a_restart_may_change_only_the_future_of_a_table(sph, tmp_path):
    for name, ahead in ("a", [0, 0.1, 0.1]), ("longer", [0, 0.1, 0.5]), ("other", [0, 0.2, 0.2]):
        write_table(tmp_path / f"{name}.csv", time=[0, 1, 2], x=ahead)
    keys = [*obstacle("a", min="1 0", max="1.2 0.4"), "checkpoint.every=9", "--restart", "auto"]
    sph(*keys, run_steps=2, out="fixed")
    refused = sph(*keys, "obstacle.a.motion_file=a.csv", run_steps=4, out="fixed", code=2)
    assert "motion_file" in refused.message
    sph(*keys, "obstacle.a.motion_file=a.csv", run_steps=2)
    refused = sph(*keys, "obstacle.a.motion_file=other.csv", run_steps=4, code=2)
    assert "puts the obstacle elsewhere" in refused.message
    assert sph(*keys, "obstacle.a.motion_file=longer.csv", run_steps=4).observables["a_x"] > 0


def test_a_restart_does_not_let_the_tank_leap(sph, tmp_path):
    for name, ahead in ("a", [0, 5, 5]), ("longer", [0, 5, 9]), ("other", [0, 6, 6]):
        write_table(tmp_path / f"{name}.csv", time=[0, 1, 2], angle=ahead)
    keys = ["checkpoint.every=9", "--restart", "auto"]
    sph(*keys, run_steps=2, out="level")
    refused = sph(*keys, tank_motion_file="a.csv", run_steps=4, out="level", code=2)
    assert "puts the tank elsewhere" in refused.message
    sph(*keys, tank_motion_file="a.csv", run_steps=2)
    refused = sph(*keys, tank_motion_file="other.csv", run_steps=4, code=2)
    assert "puts the tank elsewhere" in refused.message
    assert sph(*keys, tank_motion_file="longer.csv", run_steps=4).results["first_step"] == 2
