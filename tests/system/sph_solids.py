"""What the tests of SPH's obstacles and bodies share."""

import numpy as np

GRAVITY = 9.81
STILL = ["tank.max=0.6 0.6", "fluid.water.max=0.6 0.4", "sph.spacing=0.025"]

# A speck of fluid, out of the way of bodies that are tested without it.
DRY = ["tank.max=4 1", "fluid.water.min=3.9 0", "fluid.water.max=4 0.1", "sph.sound_speed=40"]
DRY_3D = ["tank.max=2 1 1", "fluid.water.min=1.9 0 0", "fluid.water.max=2 0.1 0.1"]
DRY_3D += ["sph.sound_speed=20", "sph.smoothing=1.2"]
FULL_3D = ["tank.max=1 1 1", "fluid.water.max=1 1 1", "sph.smoothing=1.2"]
FULL_3D += ["output.snapshot_every=1"]


def obstacle(name, **keys):
    return [f"obstacle.{name}.{key}={value}" for key, value in keys.items()]


def until(time):
    return {"run_end_time": time, "run_steps": 10**6}


def write_table(path, **columns):
    rows = np.column_stack(list(columns.values()))
    np.savetxt(path, rows, delimiter=",", header=",".join(columns), comments="")


def body_of(snapshot):
    return snapshot["position"][snapshot["kind"] == 3]


def turned(degrees):
    angle = np.radians(degrees)
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def about(axis, degrees):
    matrix, plane = np.eye(3), [(axis + 1) % 3, (axis + 2) % 3]
    matrix[np.ix_(plane, plane)] = turned(degrees)
    return matrix


def busy_scene(tmp_path, dims):
    write_table(tmp_path / "gate.csv", time=[0, 1], x=[0, -1], angle=[0, 100])
    write_table(tmp_path / "tank.csv", time=[0, 0.01, 1], x=[0, 0, 1], angle=[0, 0.1, 20])
    keys = ["probe.level.kind=elevation", "sph.sound_speed=30", "sph.smoothing=1.3"]
    if dims == 2:
        keys += ["fluid.water.max=2 0.4", "tank.motion_file=tank.csv", "damping.end.min=1.5 0"]
        keys += obstacle("a", min="0.8 0.3", max="1.2 0.6", rotate=20, mass=40, velocity="2 -2")
        keys += obstacle("b", min="1.3 0", max="1.5 0.5", density=1500)
        keys += obstacle("c", min="0.3 0", max="0.4 0.6", motion_file="gate.csv")
        return [*keys, "probe.level.at=1", "sph.viscosity=0.001"]
    keys += ["tank.max=0.8 0.4 0.4", "fluid.water.max=0.8 0.4 0.15", "tank.periodic=x y"]
    keys += obstacle("a", shape="sphere", center="0.75 0.05 0.2", radius=0.13, density=700)
    keys += obstacle("c", min="0.3 0.1 0", max="0.4 0.3 0.3", motion_file="gate.csv", axis="y")
    return [*keys, "obstacle.a.velocity=2 -1 -2", "probe.level.at=0 0"]
