"""From one data file, 100 steps follow LAMMPS."""

import re
import shutil
import subprocess

import pytest
from atoms import COPPER, DIAMOND, METALS, five_a_line, metal_table, shaken_crystal
from lammps_runs import assert_follows, lammps, last_velocities, needs_lammps, potential

pytestmark = needs_lammps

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
    assert_follows(md(*overrides, md_cutoff=2.5, ranks=2, **STEPS), wanted, 1e-10)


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
    masses = (60.0,) * max(len(elements), 1)
    shaken_crystal((4, 5, 4), constant, speed=8, masses=masses).write(tmp_path / "start.data")
    coefficients = f"pair_coeff * * {table} {' '.join(elements)}"
    shutil.copy(potential(table), tmp_path)
    wanted = lammps(tmp_path, "metal", f"pair_style {style}", coefficients, 0.002)
    named = [f"type.{number + 1}.element={name}" for number, name in enumerate(elements)]
    keys = {"md_eam_file": table, "md_dt": 0.002, **STEPS}
    assert_follows(md(*named, ranks=2, **keys), wanted, 1e-10)
    assert_follows(md(*named, md_precision="mixed", **keys), wanted, 2e-4)


# In these, the entries for the two orders of a pair or an angle differ in their last digits. Which
# one LAMMPS takes depends on the atoms' numbers and order.
LOPSIDED = ["CdTeZnSeHgS0.sw", "SiC_1989.tersoff", "SiC_1994.tersoff"]


def evened(file, folder):
    """A copy in which one order's entry has given its numbers to the other's."""
    words = re.sub("#.*", "", potential(file).read_text(errors="replace")).split()
    width = 14 if file.endswith(".sw") else 17
    entries = {
        tuple(words[at : at + 3]): words[at + 3 : at + width] for at in range(0, len(words), width)
    }
    for (centre, partner, third), numbers in entries.items():
        if width == 14 and partner < third:
            entries[centre, third, partner][:] = numbers
        if width == 17 and centre < partner == third:
            entries[partner, centre, centre][10:] = numbers[10:]
    (folder / file).write_text(
        "".join(" ".join([*key, *numbers, "\n"]) for key, numbers in entries.items())
    )
    return folder / file


def assert_three_body_follows(md, tmp_path, elements, constant, path, error):
    """From rest, so the velocities show each atom's force."""
    masses = (28.0, 12.0, 70.0, 14.0, 200.0, 32.0)[: len(elements)]
    shaken_crystal((3, 2, 4), constant, 0, masses, DIAMOND).write(tmp_path / "start.data")
    commands = f"pair_style {path.suffix[1:]}\npair_coeff * * {path}"
    wanted = lammps(tmp_path, "metal", "", f"{commands} {' '.join(elements)}", 2e-4, steps=10)
    named = [f"type.{number + 1}.element={name}" for number, name in enumerate(elements)]
    keys = STEPS | {"md_potential_file": path, "md_dt": 2e-4, "run_steps": 10}
    run = md(*named, ranks=2, output_snapshot_every=10, md_energy_tolerance=1, **keys)
    assert_follows(run, wanted, error)
    velocities = last_velocities(tmp_path)
    assert run.snapshot()["velocity"] == pytest.approx(velocities, abs=error * velocities.max())
    assert_follows(md(*named, md_precision="mixed", md_energy_tolerance=1, **keys), wanted, 2e-4)


def three_body(file, elements, constant, quick=False):
    return pytest.param(file, elements.split(), constant, marks=[] if quick else pytest.mark.long)


@pytest.mark.parametrize(
    ("file", "elements", "constant"),
    [
        three_body("Si.sw", "Si", 5.43),
        three_body("GaN.sw", "N Ga", 4.5, quick=True),
        three_body("CdTe.sw", "Cd Te", 5.43),
        three_body("CdTeZnSeHgS0.sw", "Cd Te Zn Se Hg S", 6),
        three_body("Si.tersoff", "Si", 4.2, quick=True),  # with more bonds than a thread keeps
        three_body("Ge.tersoff", "Ge", 5.66),
        three_body("BNC.tersoff", "B N C", 3.6),
        three_body("GaN.tersoff", "Ga N", 4.5),
        three_body("SiC.tersoff", "Si C", 4.36),
        three_body("SiCGe.tersoff", "Si(D) C", 4.36, quick=True),
        three_body("SiCGe.tersoff", "Ge Si(D)", 5.5),
        three_body("SiC_1989.tersoff", "Si C", 4.36),
        three_body("SiC_1990.tersoff", "Si C", 4.36),
        three_body("SiC_1994.tersoff", "Si C", 4.36),
        three_body("SiC_Erhart-Albe.tersoff", "Si C", 4.36),
        three_body("SiO.tersoff", "Si O", 4.2),
    ],
)
def test_three_body(md, tmp_path, file, elements, constant):
    case = (md, tmp_path, elements, constant)
    assert_three_body_follows(*case, potential(file), 1e-6 if file in LOPSIDED else 1e-10)
    if file in LOPSIDED:
        assert_three_body_follows(*case, evened(file, tmp_path), 1e-10)


def test_data_files_cross_both_ways(md, tmp_path):
    atoms = shaken_crystal((4, 4, 4), 1.68, speed=2, masses=(1.0, 2.5, 0.7))
    atoms.write(tmp_path / "start.data", COEFFICIENTS)
    end = lammps(tmp_path, "lj", "pair_style lj/cut 2.8", "", 0.005)[-1:]
    assert_follows(md(md_data_file="lammps.data"), end, 2e-4)  # its coefficients have six digits

    md(md_cutoff=2.8, md_write_data="yes", ranks=2, **STEPS)
    again = lammps(tmp_path, "lj", "pair_style lj/cut 1", "", 0.005, data="out/final.data", steps=0)
    assert again == pytest.approx(end, rel=1e-8)


def test_lammps_reads_the_shipped_table(md, tmp_path):
    shaken_crystal((4, 4, 4), 3.615, speed=8, masses=(63.546,)).write(tmp_path / "start.data")
    shutil.copy(COPPER, tmp_path)
    coefficients = f"pair_coeff * * {COPPER.name} Cu"
    wanted = lammps(tmp_path, "metal", "pair_style eam/alloy", coefficients, 0.001, steps=20)
    assert_follows(md(md_eam_file=COPPER, **STEPS | {"run_steps": 20}), wanted, 1e-6)


@pytest.mark.parametrize("form", ["eam", "alloy", "fs"])
def test_a_table_in_real_units_with_spare_values(md, tmp_path, form):
    """The types are Co and Ni by their masses alone."""
    names = ["Co"] if form == "eam" else ["Co", "Ni"]
    table = metal_table(
        names[::-1],
        form,
        lambda functions: "\n".join(f"{five_a_line(values)} 7" for values in functions),
        "DATE: 2026-01-01 UNITS: real",
        energy=23.060549,
    )
    (tmp_path / f"a.{form}").write_text(table)
    masses = tuple(METALS[name][1] for name in names)
    shaken_crystal((3, 3, 4), 3.52, speed=8, masses=masses).write(tmp_path / "start.data")
    style, elements = ("eam", "") if form == "eam" else (f"eam/{form}", "Co Ni")
    coefficients = f"pair_coeff * * a.{form} {elements}"
    wanted = lammps(tmp_path, "metal", f"pair_style {style}", coefficients, 0.001, steps=20)
    assert_follows(md(md_eam_file=f"a.{form}", **STEPS | {"run_steps": 20}), wanted, 1e-6)


def test_a_file_that_lammps_writes_in_full_style(md, tmp_path):
    box = """atom_style full
        lattice fcc 0.8442
        region box prism 0 4 0 4 0 4 0 0 0
        create_box 1 box bond/types 1 extra/bond/per/atom 2
        create_atoms 1 box
        mass 1 1
        pair_style lj/cut/coul/cut 2.5
        pair_coeff * * 0.9 1.05
        bond_style harmonic
        bond_coeff 1 1 1
        velocity all create 1.44 7
        write_data start.data pair ij
    """
    subprocess.run(["lmp", "-log", "none"], input=box, cwd=tmp_path, text=True, check=True)
    styles = "atom_style full\npair_style lj/cut/coul/cut 2.5\nbond_style harmonic"
    wanted = lammps(tmp_path, "lj", styles, "", 0.005)
    assert_follows(md(md_temperature=1.44, md_cutoff=2.5, **STEPS), wanted, 1e-8)
