"""Data files as other programs write them: boxes, atom styles, units and velocities."""

import numpy as np
import pytest
from atoms import COPPER, crystal, lennard_jones, row, shaken_crystal

approx = pytest.approx
BOUNDS = "0 3.2000000000000002 xlo xhi\n0 3.2000000000000002 ylo yhi\n0 3.2000000000000002 zlo zhi"
CUBE_ENERGY = -245.43897  # from LAMMPS


@pytest.fixture
def read(md, tmp_path):
    def run(text, *more, **keys):
        (tmp_path / "a.data").write_text(text)
        return md(*more, md_data_file="a.data", **keys)

    return run


def cube_in(box):
    text = crystal(2, 1.6).text()
    assert BOUNDS in text
    return text.replace(BOUNDS, box)


@pytest.mark.parametrize(
    "box",
    [
        f"{BOUNDS}\n1.96e-16 1.96e-16 1.96e-16 xy xz yz",
        f"-1.4e-7 -0.0 -1.4e-7 xy xz yz\n{BOUNDS}",
        "3.2 0.0 0.0 avec\n0.0 3.2 0.0 bvec\n0.0 0.0 3.2 cvec\n0.0 0.0 0.0 abc origin",
        "2e-16 2e-16 3.2 CVEC\n3.2 0 -1e-16 avec\n2e-16 3.2 0 bvec",
    ],
)
def test_a_box_with_right_angles(read, box):
    assert read(cube_in(box)).observables["potential_energy"] == approx(CUBE_ENERGY, abs=1e-5)


def test_edge_vectors_give_the_box_of_the_same_bounds(read):
    atoms = shaken_crystal((2, 3, 4), 1.75, speed=1)
    edges = zip(np.diag(atoms.length), "abc", strict=True)
    box = [f"{row(atoms.lo)} abc origin", *(f"{row(edge)} {name}vec" for edge, name in edges)]
    lines = atoms.text().splitlines()
    run = read("\n".join(lines[:5] + box + lines[8:]), output_snapshot_every=1)
    assert list(run.snapshot()["box_lo"]) == list(atoms.lo)
    assert run.digest == read(atoms.text(), out="bounds").digest


@pytest.mark.parametrize(
    ("box", "said"),
    [
        (f"0 0 1e-5 xy xz yz\n{BOUNDS}", ":6: tilt"),
        ("3.2 0 0 avec\n0.01 3.2 0 bvec\n0 0 3.2 cvec", ":7: tilt"),
        ("0 3.2 0 avec\n-3.2 0 0 bvec\n0 0 3.2 cvec", ":6: tilt"),
        ("3.2 0 0 avec\n0 3.2 0 bvec\n0 0 -3.2 cvec", ":8: tilt"),
        ("3.2 0 0 avec\n0 3.2 0 bvec", 'without a line "X Y Z cvec"'),
    ],
)
def test_any_other_box_is_refused(read, box, said):
    assert said in read(cube_in(box), code=2).message


def in_style(atoms, heading, columns):
    """`columns` has {} for the type."""
    head, rest = atoms.text().split("Atoms # atomic\n\n")
    lines = rest.splitlines()
    for at in range(len(atoms.position)):
        label, kind, position = lines[at].split(" ", 2)
        lines[at] = f"{label} {columns.format(kind)} {position}" + " 0 0 0" * (at % 2)
    return "\n".join([head + heading, "", *lines, ""])


@pytest.mark.parametrize(
    ("heading", "columns"),
    [
        ("Atoms # charge", "{} 0.0"),
        ("Atoms", "{} -0.000"),
        ("Atoms # full", "7 {} 0"),
        ("Atoms", "0 {} 1e-17"),
        ("Atoms # Molecular", "2 {}"),
        ("Atoms # bond/kk", "0 {}"),
        ("Atoms # angle: id, molecule, type", "1 {}"),
    ],
)
def test_styles_that_add_no_physics(read, heading, columns):
    atoms = shaken_crystal((2, 2, 2), 1.7, speed=1, masses=(1.0, 3.0))
    found = read(in_style(atoms, heading, columns)).observables
    masses = np.array(atoms.masses)[atoms.type - 1, None]
    assert found["potential_energy"] == approx(lennard_jones(atoms.position, atoms.length)[0])
    assert found["kinetic_energy"] == approx(np.sum(masses * atoms.velocity**2) / 2)


def test_what_is_left_of_no_bonds(read):
    counts = "0 bonds\n2 bond types\n0 angles\n1 angle types\n3 extra bond per atom"
    sections = "Bond Coeffs # harmonic\n1 1 1\n2 1 1\nPair Coeffs # lj/cut/coul/long/kk\n1 1 1"
    text = cube_in(f"{counts}\n{BOUNDS}\n{sections}") + "\nBonds\n\nAngles\n"
    assert read(text).observables["potential_energy"] == approx(CUBE_ENERGY, abs=1e-5)


@pytest.mark.parametrize(
    ("heading", "columns"),
    [("Atoms # charge", "{} -0.001"), ("Atoms # full", "1 {} 1"), ("Atoms", "1 {}")],
)
def test_charges_are_refused(read, heading, columns):
    text = in_style(crystal(2, 1.6), heading, columns)
    assert ":17: this atom has the charge" in read(text, code=2).message


ARGON = {"md_lattice_constant": 5.3, "md_epsilon": 0.0104, "md_sigma": 3.4, "md_mass": 39.948}


def test_our_own_file_goes_on_in_its_units(md, tmp_path):
    keys = {"md_units": "metal", "md_lattice_cells": 3, "md_temperature": 60, **ARGON}
    md(run_steps=200, md_write_data="yes", out="first", **keys)
    keys = {"md_data_file": "first/final.data", "checkpoint_every": 99}
    unbroken = md(run_steps=100, out="unbroken", **keys)
    assert unbroken.observables["potential_energy"] == approx(-8.5843867, abs=1e-7)  # from LAMMPS
    md(run_steps=40, **keys)
    (tmp_path / "first/final.data").unlink()
    resumed = md("--restart", "auto", run_steps=100, **keys)
    assert (resumed.digest, resumed.stderr) == (unbroken.digest, unbroken.stderr)
    assert resumed.results["input"]["md"] == unbroken.results["input"]["md"]


@pytest.mark.parametrize(
    ("title", "units"),
    [
        (
            "LAMMPS data file via write_data, version 2 Aug 2023, timestep = 0, units = metal",
            "metal",
        ),
        ("# argon (UNITS: Metal)", "metal"),
        ("argon, units metal", "metal"),
        ("from units real; units=lj", "lj"),
        ("12 units, simple cubic; units: Angstrom", "lj"),
    ],
)
def test_units_in_the_title(read, title, units):
    atoms = crystal(3, 1.6)
    atoms.title = title
    assert read(atoms.text(), md_epsilon=1, md_sigma=1).results["input"]["md"]["units"] == units


@pytest.mark.parametrize(
    ("units", "keys", "said"),
    [
        ("metal", {"md_units": "lj"}, "units = lj contradicts the data file"),
        ("lj", {"md_units": "metal"}, "units = metal contradicts the data file"),
        ("lj", {"md_eam_file": COPPER}, "is in lj units"),
        ("real", {}, "is in real units"),
        ("si", {"md_units": "metal"}, "is in si units"),
        ("metal", {}, "[md] epsilon"),
    ],
)
def test_units_that_do_not_fit(read, units, keys, said):
    atoms = crystal(2, 1.6)
    atoms.title = f"units = {units}"
    assert said in read(atoms.text(), code=2, **keys).message


@pytest.mark.parametrize(
    ("speed", "thermostat"), [(0, "none"), (0, "nose-hoover"), (1e-15, "none")]
)
def test_a_crystal_at_rest_gets_the_temperature(md, read, speed, thermostat):
    atoms = shaken_crystal((4, 4, 4), 1.68, speed=speed)
    keys = {"md_temperature": 1.44, "md_thermostat": thermostat, "run_steps": 5}
    run = read(atoms.text(), ranks=2, **keys)
    assert run.column("temperature")[0] == approx(1.44)
    assert run.digest == read(atoms.text(), md_velocities="random", out="drawn", **keys).digest


def test_one_moving_atom_is_seen_by_all_ranks(read):
    atoms = shaken_crystal((4, 4, 4), 1.68, speed=0)
    atoms.velocity[np.argmax(atoms.id)] = [3, 0, 0]
    run = read(atoms.text(), md_temperature=1, md_thermostat="nose-hoover", ranks=2)
    assert run.observables["kinetic_energy"] == 4.5
    said = read(atoms.text(), md_temperature=1, ranks=2, code=2, out="refused").message
    assert f"of temperature {9 / 765:g}, are kept unless velocities = random" in said
