"""SPH's start, defaults and probes in scenes that are turned, driven, periodic or obstructed."""

import numpy as np
import pytest
from surfaces import box, write_binary


def obstacle(name, lo, hi):
    return [f"obstacle.{name}.min={lo}", f"obstacle.{name}.max={hi}"]


def height(name, at):
    return [f"probe.{name}.kind=height", f"probe.{name}.at={at}"]


def fluid_of(run):
    snapshot = run.snapshot()
    fluid = snapshot["kind"] == 0
    return snapshot["position"][fluid], snapshot["pressure"][fluid]


# ---- Periodic sides ----


def test_a_scene_across_a_periodic_side_is_the_scene_in_the_middle(sph):
    def scene(x):
        keys = ["tank.periodic=x", "sph.sound_speed=40", "run.steps=60", "probe.f.kind=front"]
        keys += [f"fluid.water.min={x - 0.5} 0", f"fluid.water.max={x + 0.5} 0.6"]
        keys += ["fluid.water.vortex_speed=0.5", f"probe.p.at={x + 0.15} 0.1"]
        keys += obstacle("rib", f"{x - 0.1} 0", f"{x + 0.1} 0.3") + height("h", x + 0.1)
        return sph(*keys).observables

    wanted = scene(1)
    assert wanted["fluid_particles"] == 20 * 12 - 4 * 6
    for x in 0, 2:
        found = scene(x)
        assert found["f"] == pytest.approx(wanted["f"] + x - 1, abs=1e-6)
        for name in "particles", "fluid_particles", "kinetic_energy", "p", "h":
            assert found[name] == pytest.approx(wanted[name], rel=1e-6), name


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_front_goes_on_through_a_periodic_side(sph, ranks):
    keys = ["tank.periodic=x", "fluid.water.min=1.5 0.4", "fluid.water.max=1.9 0.6"]
    keys += ["fluid.water.velocity=5 0", "sph.gravity=0", "probe.front.kind=front"]
    run = sph(*keys, run_steps=400, ranks=ranks)
    assert run.observables["front"] > 2.5
    assert run.column("front") == pytest.approx(1.9 + 5 * run.column("time"))


def test_a_pier_in_the_corner_of_two_periodic_sides_on_any_ranks(sph):
    keys = ["tank.max=1 0.6 0.4", "fluid.water.max=1 0.6 0.3", "tank.periodic=x y"]
    keys += [*obstacle("pier", "0.9 -0.1 0", "1.1 0.1 0.4"), "sph.body_force=1 0 0"]
    keys += height("face", "0.1 0.55") + height("corner", "0.9 0.1") + height("inside", "0 0")
    one, three = (sph(*keys, run_steps=10, ranks=ranks) for ranks in (1, 3))
    assert (one.digest, one.observables) == (three.digest, three.observables)
    assert one.observables["fluid_particles"] == (20 * 12 - 4 * 4) * 6
    heights = [one.observables[name] for name in ("face", "corner", "inside")]
    assert heights == pytest.approx((0.3, 0.3, 0), abs=0.001)
    assert three.results["compared"]["replay"] > 0
    twice = sph(*keys, run_scaling="weak", ranks=2).observables
    assert twice["fluid_particles"] == 2 * one.observables["fluid_particles"]
    assert twice["face"] == pytest.approx(0.3, abs=0.001)


def test_a_height_in_a_narrow_periodic_tank(sph):
    keys = ["tank.max=1 0.2 0.6", "fluid.water.max=1 0.2 0.4", "tank.periodic=y"]
    assert sph(*keys, *height("h", "0.5 0.03")).observables["h"] == pytest.approx(0.4)


# ---- Probes at obstacles ----


def test_heights_beside_and_over_obstacles(sph):
    keys = ["fluid.water.max=2 0.6", *obstacle("pier", "0.31 0", "0.59 1")]
    keys += obstacle("step", "1 0", "1.3 0.2") + obstacle("deck", "1.6 0.3", "2 0.4")
    wanted = {0.31: 0.6, 0.26: 0.6, 0.45: 0, 0.59: 0.6, 1: 0.6, 1.08: 0.4, 1.3: 0.6, 1.8: 0.5}
    probes = [key for index, x in enumerate(wanted) for key in height(f"h{index}", x)]
    run = sph(*keys, *probes, run_steps=100)
    for index, (x, depth) in enumerate(wanted.items()):
        assert run.column(f"h{index}") == pytest.approx(depth, abs=0.003), x


def test_heights_round_a_pier_and_on_a_beach(sph, tmp_path):
    beach = box((1, -1, 0), (2, 1, 0.5))
    beach[..., 2] *= beach[..., 0] - 1
    write_binary(tmp_path / "a.stl", beach)
    keys = ["tank.max=2 0.6 0.6", "fluid.water.max=2 0.6 0.5", "obstacle.beach.stl=a.stl"]
    keys += obstacle("pier", "0.3 0.2 0", "0.5 0.4 0.6")
    keys += height("face", "0.3 0.3") + height("corner", "0.5 0.4") + height("beach", "1.5 0.3")
    found = sph(*keys).observables
    assert (found["face"], found["corner"]) == pytest.approx((0.5, 0.5))
    assert found["beach"] == pytest.approx(0.25, abs=0.026)


def test_a_probe_does_not_see_through_a_thin_wall(sph):
    keys = ["fluid.low.min=0.55 0", "fluid.low.max=2 0.2", *obstacle("wall", "0.5 0", "0.55 1")]
    keys += height("deep", 0.5) + height("shallow", 0.55)
    found = sph(*keys, "probe.high.at=0.5 0.1", "probe.low.at=0.55 0.1").observables
    assert (found["deep"], found["shallow"]) == pytest.approx((0.6, 0.2))
    assert (found["high"], found["low"]) == pytest.approx((9810 * 0.5, 9810 * 0.1), rel=0.003)


def test_an_obstacle_reaches_as_high_as_water_is_thrown(sph):
    keys = ["tank.max=1 0.2", "fluid.water.min=0.45 0.1", "fluid.water.max=0.55 0.2"]
    keys += ["fluid.water.velocity=0 4", "probe.top.kind=front", "probe.top.along=y"]
    run = sph(*keys, *obstacle("roof", "0 0.6", "1 0.8"), run_steps=450, output_report_every=10)
    assert 0.5 < run.column("top").max() < 0.62


# ---- The start, and the sound speed ----


@pytest.mark.parametrize(
    ("pull", "lo", "hi", "floor"),
    [
        (["sph.gravity=-9.81 0"], "0 0", "0.8 1", "0 0.5"),
        (["sph.gravity=9.81 0"], "0.2 0", "1 1", "1 0.5"),
        (["sph.gravity=0 9.81"], "0 0.2", "1 1", "0.5 1"),
        (["sph.gravity=0", "sph.body_force=-9.81 0"], "0 0", "0.8 1", "0 0.5"),
        (["sph.gravity=4", "sph.body_force=0 -5.81"], "0 0", "1 0.8", "0.5 0"),
    ],
)
def test_water_starts_at_rest_whichever_way_it_is_pulled(sph, pull, lo, hi, floor):
    keys = ["tank.max=1 1", "tank.top=closed", f"fluid.water.min={lo}", f"fluid.water.max={hi}"]
    run = sph(*keys, *pull, f"probe.floor.at={floor}", run_steps=200, output_report_every=10)
    assert run.results["input"]["sph"]["sound_speed"] == pytest.approx(20 * np.sqrt(9.81 * 0.8))
    assert run.column("floor") == pytest.approx(7848, rel=0.02)


def test_a_tank_on_its_side_is_the_upright_tank(sph):
    keys = ["tank.top=closed", "run.steps=60", "output.report_every=10"]
    upright = ["tank.max=0.3 0.3 0.6", "fluid.water.max=0.3 0.3 0.4", "probe.floor.at=0.15 0.15 0"]
    turned = ["tank.max=0.3 0.6 0.3", "fluid.water.min=0 0.2 0", "fluid.water.max=0.3 0.6 0.3"]
    turned += ["sph.gravity=0 9.81 0", "probe.floor.at=0.15 0.6 0.15"]
    found = sph(*keys, *turned, ranks=2).column("floor")
    assert found[0] == pytest.approx(9810 * 0.4, rel=0.003)
    assert found == pytest.approx(sph(*keys, *upright).column("floor"), rel=1e-6)


def test_a_full_tank_bears_a_slanted_pull(sph):
    keys = ["tank.max=0.5 0.4 0.3", "tank.top=closed", "fluid.water.max=0.5 0.4 0.3"]
    keys += ["sph.gravity=3 -4 -5", "sph.body_force=1 0 0"]
    x, pressure = fluid_of(sph(*keys, run_steps=40, output_snapshot_every=40))
    assert pressure == pytest.approx(1000 * (x - (0, 0.4, 0.3)) @ (4, -4, -5), abs=50)


def test_a_layer_in_a_tilted_flume_bears_its_depth(sph):
    keys = ["fluid.water.max=2 0.1", "sph.gravity=-2 -9", "output.snapshot_every=1"]
    x, pressure = fluid_of(sph(*keys))
    assert pressure == pytest.approx(9000 * (0.1 - x[:, 1]), rel=0.003)


def test_only_what_stands_on_something_bears_weight(sph):
    keys = ["fluid.falling.min=0.8 0.5", "fluid.falling.max=1 0.9", "fluid.raised.min=1.5 0.5"]
    keys += [*obstacle("table", "1.5 0", "2 0.5"), "output.snapshot_every=1"]
    keys += ["fluid.upper.min=0 0.6", "fluid.upper.max=0.5 1"]
    x, pressure = fluid_of(sph(*keys))
    falling = np.abs(x[:, 0] - 0.9) < 0.1
    assert pressure == pytest.approx(9810 * (1 - x[:, 1]) * ~falling, rel=0.003)


@pytest.mark.parametrize(
    "drive",
    [
        ["sph.body_force=30 0", "run.end_time=0.3"],
        ["sph.gravity=30 -9.81", "run.end_time=0.3"],
        ["tank.shake_amplitude=0.2 0", "tank.shake_period=0.5", "run.end_time=0.3"],
        [
            *("tank.periodic=x", "sph.body_force=30 0", "run.end_time=0.3"),
            *obstacle("rib", "0.8 0", "0.9 0.3"),
        ],
    ],
    ids=["force", "gravity", "shaking", "periodic"],
)
def test_the_default_sound_speed_keeps_driven_water_stiff(sph, drive):
    """From its depth alone, this layer would get a sound speed of 14."""
    keys = ["tank.max=1 0.3", "tank.top=closed", "fluid.water.max=0.5 0.05", "sph.spacing=0.025"]
    run = sph(*keys, *drive, run_steps=10**6, output_report_every=5)
    assert run.observables["max_speed"] > 1
    assert run.column("max_density").max() < 1050


def test_the_default_sound_speed_follows_a_channel(sph):
    keys = ["tank.periodic=x", "tank.top=closed", "fluid.water.max=2 1", "sph.gravity=0"]
    run = sph(*keys, sph_body_force="0.8 0", sph_viscosity=0.1)
    assert run.results["input"]["sph"]["sound_speed"] == pytest.approx(10 * 0.8 / (8 * 0.1))
