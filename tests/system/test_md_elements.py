"""EAM tables: how their values are laid out, and which element and mass each type gets."""

import numpy as np
import pytest
from atoms import COPPER, METALS, crystal, five_a_line, metal_energy, metal_table, row

approx = pytest.approx
NI, CO = METALS["Ni"][1], METALS["Co"][1]


@pytest.fixture
def alloy(md, tmp_path):
    """Run 32 atoms, with these lines of Masses, on a table of these elements."""

    def run(elements, masses, *more, form="alloy", **keys):
        (tmp_path / f"a.{form}").write_text(metal_table(elements.split(), form))
        crystal(2, 3.52, masses).write(tmp_path / "a.data")
        return md(*more, md_data_file="a.data", md_eam_file=f"a.{form}", **keys)

    return run


def masses_of(run):
    lines = (run.folder / "final.data").read_text().split("Masses\n\n")[1].split("\n\n")[0]
    return [float(line.split()[1]) for line in lines.splitlines()]


@pytest.mark.parametrize(
    ("table", "masses", "keys", "wanted"),
    [
        ("Ni Co", (CO, NI), [], "Co Ni"),
        ("Ni Co", (58.9, 58.71), [], "Co Ni"),
        ("Ni Co", (CO,), [], "Co"),
        ("Ni Co H", (NI, 1), [], "Ni H"),
        ("Ni Co", ("1 # CO", "1 # Ni2+ site"), [], "Co Ni"),
        ("Ni Co", (f"{CO} # solvent", f"{NI} # in g/mol"), [], "Co Ni"),
        ("Ni Co H", (1, 1), [], "Ni Co"),
        ("Co", (59, CO), [], "Co Co"),
        ("Co", (f"{NI} # Ni",), ["type.1.element=Co"], "Co"),
        ("Ni Co", (63.546, NI), ["type.1.element=co"], "Co Ni"),
    ],
)
def test_the_element_of_a_type(alloy, table, masses, keys, wanted):
    run = alloy(table, masses, *keys, md_write_data="yes")
    energy = metal_energy(crystal(2, 3.52, masses), wanted.split())
    assert run.observables["potential_energy"] == approx(energy, rel=1e-6)
    assert masses_of(run) == [METALS[name][1] for name in wanted.split()]
    assert "warning" not in run.stderr


@pytest.mark.parametrize(
    ("table", "form", "masses", "keys", "said"),
    [
        (
            "Co",
            "alloy",
            (f"{NI} # Ni",),
            [],
            "has no Ni, which type 1 of the data file is by its name",
        ),
        ("Co", "fs", (NI,), [], "has no Ni, which type 1 of the data file is by its mass"),
        ("Co", "eam", (CO, "1 # Ni"), [], "has no Ni, which type 2"),
        ("Co", "eam", (58.7,), ["md.mass=58.7"], "has no Ni"),
        ("Co", "eam", (CO,), ["type.1.element=Ni"], "which has: Co"),
        ("Ni Co", "alloy", (NI, 63.55), [], "has no Cu, which type 2"),
        ("Ni", "alloy", (56,), [], "the mass 56, but the EAM table's Ni has 58.6934"),
        ("Ni", "alloy", (120,), [], "the mass 120, but"),
        ("Ni Co", "alloy", (f"{CO} # Ni",), [], "the mass 58.9332, but the EAM table's Ni"),
        ("Ni H", "alloy", (NI, 2.014), ["type.2.element=H"], "type 2 the mass 2.014"),
        ("Ni Co", "alloy", (NI, CO, 7.5), [], "has no element for type 3"),
    ],
)
def test_an_element_or_mass_in_doubt_is_refused(alloy, table, form, masses, keys, said):
    assert said in alloy(table, masses, *keys, form=form, code=2).message


def test_elements_that_the_input_swaps_are_shown_and_warned_of(alloy):
    run = alloy("Ni Co", (f"{NI} # Ni", f"{CO} # Co"), "type.1.element=Co", "type.2.element=Ni")
    assert "EAM for Co Ni with cutoff" in run.stdout
    assert "type 1 is Ni in the data file, and [type.1] makes it Co" in run.stderr


def test_the_weights_are_those_of_ase(alloy):
    data = pytest.importorskip("ase.data")
    for number in np.random.RandomState(1).choice(range(29, 43), 3, replace=False):
        said = alloy("Ni", (data.atomic_masses[number],), code=2).message
        assert f"has no {data.chemical_symbols[number]}," in said


def test_a_restart_without_the_file_has_the_same_elements_and_masses(md, alloy, tmp_path):
    keys = {"md_temperature": 600, "checkpoint_every": 99}
    case = ("Ni Co H", (CO, "2.014 # H"), "type.2.mass=2.014")
    wanted = alloy(*case, run_steps=6, out="unbroken", **keys).digest
    alloy(*case, run_steps=3, **keys)
    (tmp_path / "a.data").unlink()
    keys |= {"md_data_file": "a.data", "md_eam_file": "a.alloy"}
    assert md(case[2], "--restart", "auto", run_steps=6, **keys).digest == wanted


def test_the_mass_of_the_input_goes_before_the_table(md):
    keys = {"md_eam_file": COPPER, "md_lattice_cells": 3, "run_steps": 5, "md_write_data": "yes"}
    assert masses_of(md("type.2.mass=9", md_mass=120, **keys)) == [120, 9]
    assert md(md_mass=120, out="a", **keys).digest == md("type.1.mass=120", out="b", **keys).digest


@pytest.mark.parametrize("keys", [{}, {"md_lattice_constant": 3}, {"md_density": 0.08}])
def test_the_lattice_of_the_table_is_the_default(md, tmp_path, keys):
    for lattice in ["BCC", "hcp"]:
        (tmp_path / f"{lattice}.alloy").write_text(metal_table(["Co"], lattice=lattice))
    assert md(md_eam_file="BCC.alloy", md_lattice_cells=3, **keys).observables["atoms"] == 2 * 27
    assert md(md_eam_file="hcp.alloy", md_lattice_cells=3, **keys).observables["atoms"] == 4 * 27


def with_spare_values(functions):
    random = np.random.RandomState(len(functions))
    return "\n".join(five_a_line(values) + " 9" * random.randint(4) for values in functions) + " 9"


LAYOUTS = {
    "spare values": with_spare_values,
    "end to end": lambda functions: five_a_line(np.concatenate(functions)),
    "long lines": lambda functions: "\n".join(f"{row(values)} 9" for values in functions),
}


@pytest.mark.parametrize("form", ["eam", "alloy", "fs"])
def test_layouts_of_the_values(md, alloy, tmp_path, form):
    names, masses = (["Ni"], (NI,)) if form == "eam" else (["Ni", "Co"], (NI, CO))
    keys = {"md_temperature": 600, "run_steps": 2}
    clean = alloy(" ".join(names), masses, form=form, **keys)
    energy = metal_energy(crystal(2, 3.52, masses), names)
    assert clean.column("potential_energy")[0] == approx(energy, rel=1e-6)
    for name, lay_out in LAYOUTS.items():
        (tmp_path / f"b.{form}").write_text(metal_table(names, form, lay_out))
        run = md(md_data_file="a.data", md_eam_file=f"b.{form}", out=name, **keys)
        assert run.digest == clean.digest, name


@pytest.mark.parametrize(
    "edit", [lambda values: f"{five_a_line(values)}\n9", lambda values: five_a_line(values[1:])]
)
def test_values_that_would_shift_a_function_are_refused(md, tmp_path, edit):
    def lay_out(functions):
        return "\n".join([edit(functions[0]), *map(five_a_line, functions[1:])])

    (tmp_path / "a.eam").write_text(metal_table(["Ni"], "eam", lay_out))
    assert "more values than the header promises" in md(md_eam_file="a.eam", code=2).message


@pytest.mark.parametrize(("title", "energy"), [("UNITS: metal.", 1), ("# UNITS: real", 23.060549)])
def test_the_units_of_a_table(md, tmp_path, title, energy):
    (tmp_path / "a.fs").write_text(metal_table(["Ni", "Co"], "fs", title=title, energy=energy))
    atoms = crystal(2, 3.52, (NI, CO))
    found = md(md_data_file=atoms.write(tmp_path / "a.data"), md_eam_file="a.fs").observables
    assert found["potential_energy"] == approx(metal_energy(atoms, ["Ni", "Co"]), rel=1e-6)


def test_the_shipped_table_states_its_units_as_lammps_reads_them():
    words = COPPER.read_text().splitlines()[0].split()
    assert words[words.index("UNITS:") + 1] == "metal"
