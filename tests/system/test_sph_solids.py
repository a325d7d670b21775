"""The shapes of obstacles and the loads on them, and what is refused or warned of."""

import re

import numpy as np
import pytest
from sph_solids import (
    FULL_3D,
    GRAVITY,
    STILL,
    about,
    obstacle,
    until,
    write_table,
)
from surfaces import ball, box, inward, outward, write_binary

# ---- Loads and shapes ----


def test_still_water_gives_buoyancy_and_its_torque(sph):
    sunk = obstacle("a", min="0.2 0.1", max="0.4 0.25", pivot="0.1 0")
    run = sph(*STILL, *sunk, **until(0.2), output_report_every=10)
    buoyancy = 1000 * GRAVITY * 0.2 * 0.15
    assert run.column("a_force_y").mean() == pytest.approx(buoyancy, rel=0.02)
    assert run.column("a_torque").mean() == pytest.approx(0.2 * buoyancy, rel=0.02)
    assert np.abs(run.column("a_force_x")).max() < 1e-6 * buoyancy
    assert run.results["compared"]["momentum"] > 0


@pytest.mark.parametrize("afloat", [{}, {"density": 500}])
def test_a_pressure_counts_air_as_nothing_and_solids_not_at_all(sph, afloat):
    solid = obstacle("a", min="0.15 0.2", max="0.45 0.5", **afloat)
    under = sph(*STILL, *solid, "probe.p.at=0.3 0.2").observables["p"]
    assert under == pytest.approx(1000 * GRAVITY * 0.2, rel=0.01)
    edge = ["fluid.water.max=0.5 0.4", "tank.max=1 0.6", "probe.p.at=0.5 0"]
    at_the_edge = sph(*STILL, *solid, *edge).observables["p"]
    assert at_the_edge == pytest.approx(1000 * GRAVITY * 0.4 / 2, rel=0.07)


def test_a_dam_bears_the_thrust_of_its_depth_in_each_copy(sph):
    keys = [*STILL, "fluid.water.max=0.3 0.4", *obstacle("Dam", min="0.3 0", max="0.45 0.5")]
    load, thrust = sph(*keys).observables, 1000 * GRAVITY * 0.4**2 / 2
    assert (load["Dam_force_x"], load["Dam_force_y"]) == pytest.approx((thrust, 0), abs=thrust / 50)
    keys += ["fluid.water.min=0.1 0", "obstacle.wall.min=0 0", "obstacle.wall.max=0.1 0.5"]
    one, two = sph(*keys), sph(*keys, ranks=2, run_scaling="weak")
    assert two.observables["Dam_force_x"] == pytest.approx(one.observables["Dam_force_x"])


@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_the_impulse_on_a_pier_is_the_momentum_that_the_fluid_loses(sph, precision):
    keys = ["tank.max=1 0.6", "tank.periodic=x y", "sph.gravity=0", "sph.viscosity=0.01"]
    keys += ["fluid.water.max=0.4 0.6", "fluid.water.velocity=2 0", f"sph.precision={precision}"]
    keys += obstacle("pier", shape="cylinder", center="0.6 0.3", radius=0.15)
    run = sph(*keys, **until(0.2), output_report_every=1, output_snapshot_every=10**6)
    last = run.snapshot()
    lost = 1000 * 0.05**2 * (2 - last["velocity"][last["kind"] == 0, 0]).sum()
    force, time = run.column("pier_force_x"), run.column("time")
    assert lost > 50
    assert ((force[1:] + force[:-1]) / 2 * np.diff(time)).sum() == pytest.approx(lost, rel=0.01)


def sites_left_to_fluid(run):
    snapshot = run.snapshot()
    return snapshot["position"][snapshot["kind"] == 0]


CENTRES = (np.mgrid[:20, :20, :20].reshape(3, -1).T + 0.5) / 20


@pytest.mark.parametrize("shape", ["sphere", "cylinder", "pier", "box"])
def test_shapes_take_the_sites_that_they_hold(sph, shape):
    middle = np.array([0.51, 0.48, 0.52])
    turn = np.eye(3) if shape == "pier" else about(0, 20) @ about(1, -35) @ about(2, 50)
    own = (CENTRES - middle) @ turn.T
    radial = np.hypot(own[:, 0], own[:, 1]) - 0.22
    keys, outside = {
        "sphere": ({"shape": "sphere"}, np.linalg.norm(own, axis=1) - 0.22),
        "cylinder": ({"shape": shape, "length": 0.6}, np.maximum(radial, abs(own[:, 2]) - 0.3)),
        "pier": ({"shape": "cylinder"}, radial),
        "box": (
            {"min": "0.21 0.28 0.37", "max": "0.81 0.68 0.67"},
            (abs(own) - (0.3, 0.2, 0.15)).max(1),
        ),
    }[shape]
    keys |= {} if shape == "box" else {"center": "0.51 0.48 0.52", "radius": 0.22}
    keys |= {} if shape == "pier" else {"rotate": "20 -35 50"}
    left = sites_left_to_fluid(sph(*FULL_3D, *obstacle("a", **keys)))
    fluid = np.isin(np.arange(8000), np.floor(left * 20) @ (400, 20, 1))
    assert fluid[outside > 1e-3].all()
    assert not fluid[outside < -1e-3].any()


def test_fluid_from_a_surface_is_cut_by_its_block_and_restarts_without_the_file(sph, tmp_path):
    path = write_binary(tmp_path / "a.stl", 1000 * ball((0, 0, 0), 0.3, halvings=4))
    keys = ["fluid.water.stl=a.stl", "fluid.water.scale=0.001", "fluid.water.offset=0.5 0.5 0.4"]
    keys = [*FULL_3D, *keys, "fluid.water.max=1 1 0.5", "checkpoint.every=9", "--restart", "auto"]
    left = sites_left_to_fluid(sph(*keys, out="start"))
    outside = np.linalg.norm(CENTRES - (0.5, 0.5, 0.4), axis=1)[CENTRES[:, 2] < 0.5] - 0.3
    assert (outside < -2e-3).sum() <= len(left) <= (outside < 0).sum()
    assert np.linalg.norm(left - (0.5, 0.5, 0.4), axis=1).max() < 0.3
    unbroken = sph(*keys, run_steps=2, out="unbroken")
    sph(*keys, run_steps=1)
    path.unlink()
    assert sph(*keys, run_steps=2).digest == unbroken.digest


# ---- Input ----

BOX = {"min": "1 0.2", "max": "1.3 0.5"}


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        (obstacle("a", **BOX, motion_file="back.csv"), "back.csv:4"),
        (
            obstacle("a", min="1 -0.1", max="1.3 0.2", density=500),
            "inside the tank's wall at y_min",
        ),
        ([*obstacle("a", **BOX, mass=50), *obstacle("b", **BOX)], "starts inside [obstacle.b]"),
        (obstacle("a", **BOX, density=10), "density = 10 makes the body too light"),
        (obstacle("a", **BOX, mass=50, inertia=1e-4), "inertia = 0.0001 makes the body too light"),
        (obstacle("a", **BOX, mass=50, free="x z"), "some of x y angle"),
        (obstacle("a", **BOX, mass=50, free="y", velocity="1 0"), "where it is not free"),
        (obstacle("a", **BOX, amplitude=0.1, period=1), "is one number, and so an angle"),
        (obstacle("a", **BOX, amplitude="0.1 0"), "Set both amplitude and period"),
        (obstacle("a", **BOX, free="x"), "floats only with a density or a mass"),
        (obstacle("a", **BOX, rotate="1 2 3"), "makes the case 2-D. Give 1"),
        (obstacle("a", **BOX, shape="sphere"), "takes center and radius"),
        (obstacle("a", center="1 0.5", radius=0.2), "Set shape"),
        ([*obstacle("a", **BOX, mass=50), "run.scaling=weak"], "cannot be repeated"),
        ([*obstacle("a", **BOX), "probe.a_torque.at=0.1 0.1"], "cannot name a column"),
        (["damping.a.min=2.5 0", "damping.a.max=3 1"], "is outside the tank"),
        (["damping.a.rate=1e6"], "too fast for a stable step"),
        (["tank.motion_file=roll.csv", "tank.periodic=x"], "cannot turn"),
    ],
)
def test_bad_solids_are_refused(sph, tmp_path, keys, says):
    write_table(tmp_path / "back.csv", time=[0, 2, 1], x=[0, 1, 2])
    write_table(tmp_path / "roll.csv", time=[0, 1], angle=[0, 1])
    assert says in sph(*keys, code=2).message


SEA = ["fluid.water.max=2 0.4"]
SEA_3D = ["tank.max=2 1 1", "fluid.water.max=2 1 0.4"]
BALLAST = ["fluid.water.max=2 0.2", "fluid.b.min=1.1 0.3", "fluid.b.max=1.4 0.4"]


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        (["run.seed=2"], "seed has no effect"),
        (["sph.sound_speed=10"], "too soft"),
        (["tank.motion_file=heeled.csv"], "the tank starts level"),
        (["tank.motion_file=rounded.csv"], "mostly noise"),
        (["tank.motion_file=exact.csv"], None),
        (["tank.motion_file=jump.csv"], None),
        (obstacle("a", **BOX, motion_file="heeled.csv"), None),
        (obstacle("a", **BOX, motion_file="still.csv"), "still.csv moves nothing"),
        (obstacle("a", stl="mm.stl"), "150 times as large as the tank"),
        (obstacle("a", stl="mm.stl", scale=0.001, offset="1 0.2", mass=50), None),
        (obstacle("a", **BOX, mass=50, free="x y", inertia=1), "inertia has no effect"),
        (obstacle("a", **BOX, mass=50, center_of_mass="0 -0.05"), "runs from 1 to 1.3 in x"),
        (obstacle("a", **BOX, mass=50, center_of_mass="1.3 0.2"), None),
        (obstacle("a", min="1 0.23", max="1.5 0.37", mass=60), "0.71 times the volume"),
        (obstacle("a", min="1 0.2", max="1.5 0.21", rotate=0, mass=39), "5.00 times the volume"),
        ([*SEA_3D, *obstacle("a", stl="plank.stl", mass=20)], "0.71 times the volume"),
        ([*SEA_3D, *obstacle("a", shape="sphere", center="1 0.5 0.4", radius=0.3, mass=50)], None),
        ([*SEA, *obstacle("a", stl="hollow.stl", mass=90)], "starts flooded"),
        ([*SEA_3D, *obstacle("a", stl="hollow.stl", mass=90)], "starts flooded"),
        ([*BALLAST, *obstacle("a", stl="hollow.stl", mass=90)], None),
    ],
)
def test_what_is_likely_not_meant_gets_one_warning(sph, tmp_path, keys, says):
    write_table(tmp_path / "heeled.csv", time=[0, 1], angle=[5, -5])
    write_table(tmp_path / "still.csv", time=[0, 1], x=[0.1, 0.1])
    write_table(tmp_path / "jump.csv", time=[0, 1, 1.01, 2], x=[0, 0, 0.1, 0.1])
    time = np.linspace(0, 2, 2001)
    write_table(tmp_path / "exact.csv", time=time, x=0.02 * np.sin(4 * time))
    write_table(tmp_path / "rounded.csv", time=time, x=np.round(0.02 * np.sin(4 * time), 4))
    write_binary(tmp_path / "mm.stl", box((1.5, 0, 0), (301.5, 300, 300)))
    write_binary(tmp_path / "plank.stl", box((1, 0.2, 0.23), (1.5, 0.7, 0.37)))
    hull, hold = box((1, 0.2, 0.2), (1.5, 0.7, 0.7)), box((1.1, 0.3, 0.3), (1.4, 0.6, 0.6))
    write_binary(tmp_path / "hollow.stl", np.concatenate([outward(hull), inward(hold)]))
    warnings = re.findall("miniapp: warning.*", sph(*keys, "--dry-run").stderr)
    assert [says in warning for warning in warnings] == [True] * bool(says)


def test_every_obstacle_has_its_columns_at_the_limit(sph):
    keys = [f"probe.p{n}.at=0.1 0.1 0.1" for n in range(200)]
    for n in range(100):
        x, y = 0.1 * (n % 10), 0.1 * (n // 10)
        corners = {"min": f"{x} {y} 0.3", "max": f"{x + 0.05} {y + 0.05} 0.35"}
        keys += obstacle(f"o{n}", **corners, amplitude="0 0 0.01", period=1)
    run = sph(*FULL_3D, "fluid.water.max=1 1 0.2", *keys, run_steps=1)
    assert len(run.series()[-1]) == 2 + 10 + 200 + 100 * 12
