"""From one data file, 100 steps follow LAMMPS."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from atoms import shaken_crystal

POTENTIALS = Path(os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials"))
COLUMNS = ["potential_energy", "kinetic_energy", "pressure", "temperature"]

pytestmark = pytest.mark.skipif(not shutil.which("lmp"), reason="needs LAMMPS")


def lammps(folder, units, before, after, dt, fix="nve", data="start.data", steps=100):
    """COLUMNS at every tenth step. `before` and `after` stand around read_data."""
    script = f"""
        units {units}
        {before}
        read_data {data}
        {after}
        neigh_modify every 1 delay 0 check yes
        timestep {dt}
        fix 1 all {fix}
        thermo_style custom step pe ke press temp
        thermo_modify norm no format float %.16g
        thermo 10
        run {steps}
        write_data lammps.data pair ij
    """
    output = subprocess.check_output(["lmp", "-log", "none"], input=script, cwd=folder, text=True)
    table = output.split("Step", 1)[1].split("Loop time")[0].splitlines()[1:]
    return np.loadtxt(table, ndmin=2)[:, 1:]


def assert_follows(run, wanted, error):
    for name, values in zip(COLUMNS, wanted.T, strict=True):
        assert run.column(name) == pytest.approx(values, abs=error * abs(values).max()), name


STEPS = {"md_data_file": "start.data", "run_steps": 100, "output_report_every": 10}
COEFFICIENTS = "\nPair Coeffs # lj/cut\n\n1 1.0 1.0\n2 0.5 0.88\n3 1.3 1.05"
LENNARD_JONES = {
    "pure": (1, "", "pair_coeff * * 1 1", []),
    "mixed-by-rule": (3, COEFFICIENTS, "pair_modify tail yes", ["md.tail_correction=yes"]),
    "with-one-pair-given": (
        3,
        COEFFICIENTS,
        "pair_modify mix arithmetic shift yes\npair_coeff 1 2 1.5 0.8 2.0",
        [
            "md.mixing=arithmetic",
            "md.shift=yes",
            "pair.2-1.epsilon=1.5",
            "pair.2-1.sigma=0.8",
            "pair.2-1.cutoff=2",
        ],
    ),
}


@pytest.mark.parametrize("case", LENNARD_JONES)
def test_lennard_jones(md, tmp_path, case):
    types, section, commands, overrides = LENNARD_JONES[case]
    atoms = shaken_crystal((5, 4, 6), 1.68, speed=2, masses=(1.0, 2.5, 0.7)[:types])
    atoms.write(tmp_path / "start.data", section)
    wanted = lammps(tmp_path, "lj", "pair_style lj/cut 2.5", commands, 0.005)
    assert_follows(md(*overrides, md_cutoff=2.5, ranks=2, **STEPS), wanted, 1e-8)


def test_nose_hoover_chain(md, tmp_path):
    shaken_crystal((4, 4, 4), 1.68, speed=2).write(tmp_path / "start.data")
    wanted = lammps(
        tmp_path, "lj", "pair_style lj/cut 2.5", "pair_coeff * * 1 1", 0.005, "nvt temp 2 2 0.1"
    )
    run = md(md_thermostat="nose-hoover", md_temperature=2, md_damping=0.1, **STEPS)
    assert_follows(run, wanted, 1e-8)


@pytest.mark.parametrize(
    ("table", "style", "elements", "constant"),
    [
        ("Cu_u3.eam", "eam", [], 3.615),
        ("CuNi.eam.alloy", "eam/alloy", ["Cu", "Ni"], 3.57),
        ("NiAlH_jea.eam.fs", "eam/fs", ["Al", "Ni"], 3.8),
        ("AlFe_mm.eam.fs", "eam/fs", ["Fe", "Al", "Fe"], 3.8),
    ],
)
def test_eam(md, tmp_path, table, style, elements, constant):
    if not (POTENTIALS / table).exists():
        pytest.skip("needs the potentials of LAMMPS: set LAMMPS_POTENTIALS")
    masses = (60.0,) * max(len(elements), 1)
    shaken_crystal((4, 5, 4), constant, speed=8, masses=masses).write(tmp_path / "start.data")
    coefficients = f"pair_coeff * * {table} {' '.join(elements)}"
    shutil.copy(POTENTIALS / table, tmp_path)
    wanted = lammps(tmp_path, "metal", f"pair_style {style}", coefficients, 0.002)
    named = [f"type.{number + 1}.element={name}" for number, name in enumerate(elements)]
    keys = {"md_eam_file": table, "md_dt": 0.002, **STEPS}
    assert_follows(md(*named, ranks=2, **keys), wanted, 1e-6)
    assert_follows(md(*named, md_precision="mixed", **keys), wanted, 2e-4)


def test_data_files_cross_both_ways(md, tmp_path):
    atoms = shaken_crystal((4, 4, 4), 1.68, speed=2, masses=(1.0, 2.5, 0.7))
    atoms.write(tmp_path / "start.data", COEFFICIENTS)
    end = lammps(tmp_path, "lj", "pair_style lj/cut 2.8", "", 0.005)[-1:]
    assert_follows(md(md_data_file="lammps.data"), end, 2e-4)  # its coefficients have six digits

    md(md_cutoff=2.8, md_write_data="yes", ranks=2, **STEPS)
    again = lammps(tmp_path, "lj", "pair_style lj/cut 1", "", 0.005, data="out/final.data", steps=0)
    assert again == pytest.approx(end, rel=1e-8)
