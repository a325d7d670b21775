"""LAMMPS, as a second opinion on molecular dynamics."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

POTENTIALS = Path(os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials"))
TENSOR = {f"pressure_{axes}": f"p{axes}" for axes in ["xx", "yy", "zz", "xy", "xz", "yz"]}
THERMO = {"potential_energy": "pe", "kinetic_energy": "ke", "pressure": "press"}
THERMO |= {"temperature": "temp", **TENSOR, "box_x": "lx", "box_y": "ly", "box_z": "lz"}

needs_lammps = pytest.mark.skipif(not shutil.which("lmp"), reason="needs LAMMPS")


def potential(name):
    if not (POTENTIALS / name).exists():
        pytest.skip("needs the potentials of LAMMPS: set LAMMPS_POTENTIALS")
    return POTENTIALS / name


def lammps(folder, units, before, after, dt, fix="nve", data="start.data", steps=100):
    """THERMO at every tenth step and the last. `before` and `after` stand around read_data."""
    script = f"""
        units {units}
        {before}
        read_data {data}
        {after}
        neigh_modify every 1 delay 0 check yes
        timestep {dt}
        fix 1 all {fix}
        thermo_style custom step {" ".join(THERMO.values())}
        thermo_modify norm no format float %.16g
        thermo 10
        run {steps}
        write_data lammps.data pair ij
        write_dump all custom lammps.dump vx vy vz modify sort id format float %.17g
    """
    output = subprocess.check_output(["lmp", "-log", "none"], input=script, cwd=folder, text=True)
    table = output.split("Step", 1)[1].split("Loop time")[0].splitlines()[1:]
    return np.loadtxt(table, ndmin=2)[:, 1:]


def last_velocities(folder):
    return np.loadtxt(folder / "lammps.dump", skiprows=9)


def assert_follows(run, wanted, error):
    """The parts of the pressure are measured against the largest."""
    columns = dict(zip(THERMO, wanted.T, strict=True))
    for name, values in columns.items():
        size = np.abs([columns[each] for each in TENSOR] if name in TENSOR else values).max()
        assert run.column(name) == pytest.approx(values, abs=error * size), name
