"""Stillinger-Weber and Tersoff: silicon's known numbers, their files, and any ranks."""

import numpy as np
import pytest
from atoms import DIAMOND, SILICON, shaken_crystal

CONSTANT = 2 ** (1 / 6) * 2.0951 * 4 / 3**0.5
SW = "2.1683 2.0951 1.8 21 1.2 -0.3333333333333333 7.049556277 0.6022245584 4 0 0"
TERSOFF = "3 1 1.3258 4.8381 2.0417 0 22.956 0.33675 1.3258 95.373 3 0.2 3.2394 3264.7"
CRYSTAL = {"md_lattice_constant": CONSTANT, "md_lattice_cells": 2, "md_temperature": 0}


def test_silicon_has_the_published_energy_and_stiffness(md, tmp_path):
    """Cowley's elastic constants, in GPa."""
    rest = md(md_potential_file=SILICON["sw"], **CRYSTAL).observables
    assert rest["potential_energy"] / 64 == pytest.approx(-4.3366, rel=1e-6)
    assert abs(rest["pressure"]) < 0.01
    assert rest["max_force"] < 1e-11

    atoms = shaken_crystal((2, 2, 2), CONSTANT, 0, (28.0855,), DIAMOND)
    sites = np.round((atoms.position - atoms.lo) / CONSTANT * 4) / 4 * CONSTANT
    stretch = np.array([1 + 1e-5, 1, 1])
    atoms.position, atoms.length = atoms.lo + sites * stretch, atoms.length * stretch
    path = atoms.write(tmp_path / "stretched.data")
    found = md(md_potential_file=SILICON["sw"], md_data_file=path).observables
    stiffness = [(rest[name] - found[name]) * 10 for name in ("pressure_xx", "pressure_yy")]
    assert stiffness == pytest.approx([151.4, 76.4], rel=1e-3)


@pytest.mark.parametrize(
    ("name", "precision"),
    [
        ("sw", "double"),
        ("tersoff", "mixed"),
        pytest.param("sw", "mixed", marks=pytest.mark.long),
        pytest.param("tersoff", "double", marks=pytest.mark.long),
    ],
)
def test_the_same_bits_on_any_ranks(md, name, precision):
    keys = [f"md.potential_file={SILICON[name]}", f"md.precision={precision}"]
    keys += ["md.lattice_constant=5.4", "md.lattice_cells=2 2 5", "md.temperature=6000"]
    unbroken = md(*keys, run_steps=60, out="unbroken")
    assert unbroken.observables["list_builds"] > 2
    for ranks, last, grid in [(2, 21, "1 1 2"), (8, 40, "2 2 2"), (1, 60, "auto")]:
        leg = {"run_steps": last, "checkpoint_every": 99, "parallel_decomposition": grid}
        run = md(*keys, "--restart", "auto", ranks=ranks, **leg)
    assert (run.digest, run.observables) == (unbroken.digest, unbroken.observables)


def test_a_file_as_people_save_it(md, tmp_path):
    words = SW.replace("2.1683", f"{2.1683 * 23.060549:.17g}").split()
    text = f"# UNITS: real\n\nSi\tSi\n Si {' '.join(words[:4])} # more\n{' '.join(words[4:])}"
    (tmp_path / "my silicon.SW").write_text(text, encoding="utf-8-sig", newline="\r\n")
    found = md(md_potential_file="my silicon.SW", **CRYSTAL).observables
    assert found["potential_energy"] / 64 == pytest.approx(-4.3366, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "text", "keys", "message"),
    [
        ("a.sw", "# nothing", [], "an entry of three elements"),
        ("a.sw", f"Si Si Si {SW[:-2]}", [], "tol"),
        ("a.sw", f"Si Si Si {TERSOFF}", [], "a.sw:1: the entry has more than 11 numbers"),
        ("a.sw", f"Si Si Si {SW}\nSi Si Si {SW}", [], "a.sw:2: these three elements already"),
        ("a.sw", f"Si Si Si {SW}\nC C C {SW}", [], "Set element in [type.1] to one of: Si, C"),
        (
            "a.sw",
            f"Si Si Si {SW}\nC C C {SW}",
            ["type.1.element=Si", "type.2.element=C"],
            "Si Si C",
        ),
        ("a.sw", f"X X X {SW}", [], "a type without a mass"),
        ("a.sw", f"Si Si Si {SW}", ["md.epsilon=2"], "the potential file is the whole potential"),
        ("a.sw", f"Si Si Si {SW}", ["md.potential=lj"], "the potential is lj"),
        ("a.tersoff", f"Si Si Si 2{TERSOFF[1:]}", [], "It must be 1 or 3"),
        ("a.tersoff", f"Si Si Si 3 1 1 {TERSOFF}", [], "another potential, such as tersoff/mod"),
        ("a.sw", f"Si Si Si -{SW}", [], "the entry's epsilon, -2.1683, is out of range"),
        ("a.txt", f"Si Si Si {SW}", [], "does not end in .sw or .tersoff"),
    ],
)
def test_a_bad_file_is_refused(md, tmp_path, name, text, keys, message):
    (tmp_path / name).write_text(text)
    assert message in md(*keys, md_potential_file=name, code=2, **CRYSTAL).message


@pytest.mark.parametrize(
    ("in_file", "element", "mass"),
    [("1", "Si", 28.085), ("28.0855 # Si", "Ge", 72.63), ("29.97 # B", "Si", 29.97)],
)
def test_neither_a_placeholder_nor_another_element_gives_the_mass(
    md, tmp_path, in_file, element, mass
):
    (tmp_path / "a.sw").write_text(f"{element} {element} {element} {SW}")
    atoms = shaken_crystal((2, 2, 2), CONSTANT, 1, (in_file,), DIAMOND)
    path = atoms.write(tmp_path / "a.data")
    run = md(f"type.1.element={element}", md_potential_file="a.sw", md_data_file=path)
    energy = mass * (atoms.velocity**2).sum() / 2 * 1.0364269e-4
    assert run.observables["kinetic_energy"] == pytest.approx(energy)


def test_a_force_beyond_the_range_of_its_sum_fails_the_run(md, tmp_path):
    atoms = shaken_crystal((2, 2, 2), CONSTANT, 0, (28.0855,), DIAMOND)
    atoms.position[1] = atoms.position[0] + 0.01
    path = atoms.write(tmp_path / "a.data")
    run = md(md_potential_file=SILICON["sw"], md_data_file=path, code=3)
    assert "Look for an atom that overlaps it" in run.stdout + run.stderr


@pytest.mark.parametrize(
    ("lattice", "nearest", "count"), [("diamond", 0.75**0.5 / 2, 4), ("hcp", 1, 12)]
)
def test_each_site_of_a_lattice_has_its_neighbours(md, lattice, nearest, count):
    keys = {"md_lattice_constant": 1.1 / nearest, "md_lattice_cells": 4, "md_cutoff": 1.11}
    found = md(md_lattice=lattice, **keys).observables
    bond = 4 * (1.1**-12 - 1.1**-6)
    assert found["potential_energy"] / found["atoms"] == pytest.approx(count * bond / 2)
    dense = md(md_lattice=lattice, md_lattice_cells=4, md_density=0.7)
    assert dense.observables["density"] == pytest.approx(0.7)
