"""What molecular dynamics reads and writes."""

import re
import xml.etree.ElementTree as ElementTree

import file_format
import h5py
import numpy as np
import pytest
from atoms import COPPER, shaken_crystal

SMALL = """two types

3 atoms
2 atom types
0 bonds

-1 5 xlo xhi
0 6 ylo yhi
0 6 zlo zhi

Masses

1 1.5
2 3

Atoms # atomic

7 1 0.5 0.5 0.5
2 2 1.6 0.5 0.5 0 1 -2
40 1 0.5 1.7 0.5

Velocities

2 0 1 0
40 0 0 -1
7 0.25 0 0
"""


@pytest.mark.parametrize(
    "edits",
    [
        {"\n": "\r\n", "two": "\ufefftwo", " ": "\t "},
        {
            "two types": "",
            "0.25": "2.5d-1",
            "Masses": "# a remark\nMasses # here",
            "1 1.5": "1 1.5 # Ar",
        },
        {
            "two types": "9 atoms",
            "0 bonds": "0 0 0 xy xz yz",
            " # atomic": "",
            "0.25 0 0\n": ".25 0 0",
        },
        {
            "two": "\ntwo",
            "toms": "TOMS",
            "Masses": "masses ; here",
            "xlo": "XLO",
            "1.7 0.5": "1.7 .5 ;",
        },
        {"Masses": "Atom Type Labels\n\n1 A\n2 B2\n\nMasses", "\n2 3": "\nB2 3", "40 1": "40 A"},
    ],
)
def test_spellings_of_a_data_file(md, tmp_path, edits):
    text = SMALL
    for old, new in edits.items():
        text = text.replace(old, new)
    (tmp_path / "a.data").write_bytes(text.encode())
    start = md(md_data_file="a.data", output_snapshot_every=1, ranks=2)
    assert start.observables["kinetic_energy"] == pytest.approx((3 + 1.5 + 1.5 / 16) / 2)
    atoms = start.snapshot()
    assert (list(atoms["id"]), list(atoms["type"])) == ([2, 7, 40], [2, 1, 1])
    assert (list(atoms["position"][0]), list(atoms["image"][0])) == ([1.6, 0.5, 0.5], [0, 1, -2])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("0 bonds", "0.5 0 0 xy xz yz", ":5: tilt"),
        ("0 bonds", "4 bonds", ':5: "4 bonds" is not supported'),
        ("0 bonds", "2 atoms", ":5: the header has such a line already"),
        ("Velocities", "Bonds", ':22: a section "Bonds" is not supported'),
        ("# atomic", "# sphere", ":16: the atom style sphere"),
        ("# atomic", "# charge", ":18: this atom has 5 values. The atom style charge takes"),
        ("0 bonds", "6 0 0 avec", ":7: the header has such a line already"),
        ("0 bonds", "0 0 0 abc origin", ":7: the box is given both by bounds"),
        ("Masses", "Pair Coeffs\n1 1 1 1 1", ':12: "1" is more than a line of Pair Coeffs'),
        ("3 atoms", "2e12 atoms", ':3: "2e12", for the number of atoms, is out of range'),
        pytest.param("0 bonds", "0 bonds\n" * 1000, "its limit of 1000 lines", id="header"),
        pytest.param("Masses", "Bonds\n" * 101, "its limit of 100 sections", id="sections"),
        pytest.param("Masses", "Bond Coeffs" + "\n1 1" * 10001, "of 10000 lines", id="skipped"),
        ("7 1 0.5", "7 1 0 0.5", ":18: this atom has 6 values"),
        ("7 1 0.5", "7 3 0.5", ':18: "3", for the type, is out of range'),
        ("1.7", "1,7", ':20: "1,7", for a coordinate'),
        ("1.7", "nan", ':20: "nan", for a coordinate'),
        ("40 1 0.5", "7 1 0.5", ":20: atom 7 is listed twice"),
        ("40 0 0", "41 0 0", ":25: atom 41 is not in the Atoms section"),
        ("3 atoms", "900000000000 atoms", ":22: the Atoms section ends after 3 lines"),
        ("3 atoms", "2 atoms", ":20: this section has more lines"),
        ("7 0.25 0 0\n", "", ":25: the Velocities section ends after 2 lines"),
        ("0 6 zlo zhi", "", 'without a line "LO HI zlo zhi"'),
        ("Masses", "Pair Coeffs # morse", ":11: the pair style morse"),
        ("0 6 ylo", "0 2 ylo", "less than the cutoff and the skin"),
    ],
)
def test_bad_data_files(md, tmp_path, old, new, said):
    (tmp_path / "a.data").write_text(SMALL.replace(old, new))
    run = md(md_data_file="a.data", code=2, ranks=3 if re.match(r":(1[89]|2\d):", said) else 1)
    assert said in run.message
    assert not run.folder.exists()


def test_spellings_of_an_eam_table(md, tmp_path):
    *header, values = COPPER.read_text().split("\n", 6)
    lines = [*header, *values.replace("e", "D").splitlines()]
    odd = "\ufeff\r\n" + " ; a note\r\n\r\n\t".join(lines).upper().replace(" ", " \t")
    (tmp_path / "mé tal.EAM.ALLOY").write_bytes(odd.encode())
    found, wanted = (
        md(md_eam_file=path, md_lattice_cells=3, run_steps=2).digest
        for path in ("mé tal.EAM.ALLOY", COPPER)
    )
    assert found == wanted


@pytest.mark.parametrize(
    ("name", "edit", "said"),
    [
        ("a.eam.alloy", lambda text: text[: text.rindex("\n", 0, -500)], "cut short"),
        ("a.eam.alloy", lambda text: text + "1 2 3\n", "the file goes on"),
        ("a.eam.alloy", lambda text: text.replace("1 Cu", "2 Cu"), ":4: this line should name 2"),
        (
            "a.eam.alloy",
            lambda text: text.replace("\n29 ", " 5\n29 "),
            ':5: "5" follows the cutoff',
        ),
        ("a.eam", lambda text: text, ':2: "tapered", for the atomic number'),
        ("a.eam.alloy", lambda text: text.replace("S: metal", "S: lj"), "is in lj units"),
        ("a.eam.alloy", lambda text: text.replace("1001 0.08", "2e6 0.08"), "6 to 1000000"),
        (
            "a.eam.alloy",
            lambda text: text.replace("1 Cu", "5 A B C D E").replace("1001 0.006", "1e6 0.006"),
            ":5: Nr times the square of the number of elements is past its limit",
        ),
        ("a.txt", lambda text: text, "Set eam_format"),
    ],
)
def test_bad_eam_tables(md, tmp_path, name, edit, said):
    (tmp_path / name).write_text(edit(COPPER.read_text()))
    assert said in md(md_eam_file=name, code=2).message


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        (["type.0.mass=1"], "[type.0] does not name a type"),
        (["pair.1-2.sigma=1"], "with types from 1 to 1"),
        (["type.2.mas=1"], "Did you mean [type.2] mass?"),
        (["type.1.fraction=0.5", "type.2.fraction=0.4"], "add up to 0.9"),
        (["md.shift=yes", "md.tail_correction=yes"], "Turn one of them off"),
        (["md.density=1", "md.lattice_constant=2"], "both set the spacing"),
        (["md.units=metal"], "[md] epsilon"),
        (["md.potential=eam"], "Set eam_file"),
        ([f"md.eam_file={COPPER}", "type.1.element=Ni"], "which has: Cu"),
        (["md.thermostat=nose-hoover", "md.temperature=0"], "above 0"),
        (["md.lattice_cells=1e6"], "the limit is 1e+12"),
        (["md.lattice_cells=2000"], "too large for the memory"),
    ],
)
def test_bad_keys(md, overrides, said):
    assert said in md(*overrides, code=2).message


def test_a_file_from_ase(md, tmp_path):
    build = pytest.importorskip("ase.build")
    crystal = build.bulk("Cu", a=3.615, cubic=True).repeat(3)
    crystal.write(tmp_path / "ase.data", format="lammps-data")
    found = md(md_data_file="ase.data", md_eam_file=COPPER).observables
    on_lattice = md(md_lattice_cells=3, md_eam_file=COPPER).observables
    assert found["potential_energy"] == pytest.approx(on_lattice["potential_energy"], rel=1e-12)
    assert found["temperature"] == 0


def test_final_data_holds_the_whole_state(md):
    many_types = ["type.64.sigma=0.9", "type.3.mass=2", "md.lattice_cells=4", "checkpoint.every=99"]
    end = md(*many_types, run_steps=20, md_write_data="yes", ranks=2)
    again = md(md_data_file=end.folder / "final.data", out="again").observables
    for name in ["atoms", "kinetic_energy", "potential_energy", "pressure"]:
        assert again[name] == pytest.approx(end.observables[name], rel=1e-12)
    assert md(*many_types, "--restart", "auto", run_steps=20).digest == end.digest


@pytest.fixture
def segments(md, tmp_path):
    """A run that is taken back to its first checkpoint, and goes on from there."""
    path = shaken_crystal((4, 4, 5), 1.7, speed=3, masses=(1.0, 2.0)).write(tmp_path / "a.data")
    keys = {"md_data_file": path, "output_snapshot_every": 10, "checkpoint_every": 20}
    first = md(run_steps=35, ranks=2, **keys)
    run = md("--restart", first.path_of("checkpoint", 20), run_steps=50, **keys)
    return run, sorted(run.folder.glob("trajectory-*.h5md"))


def test_trajectory_has_each_snapshot_once(segments):
    run, paths = segments
    steps = []
    for path in paths:
        with h5py.File(path) as file:
            atoms = file["particles/trajectory"]
            for frame, step in enumerate(atoms["position/step"]):
                snapshot = run.snapshot(step)
                for name in ["position", "velocity", "image"]:
                    assert np.array_equal(atoms[f"{name}/value"][frame], snapshot[name])
                steps.append(step)
            assert np.array_equal(atoms["species"], snapshot["type"])
    assert steps == [0, 10, 20, 30, 40, 50]


@pytest.mark.filterwarnings("ignore")
def test_mdanalysis_opens_the_trajectory(segments):
    analysis = pytest.importorskip("MDAnalysis")
    run, paths = segments
    assert len(analysis.Universe(str(paths[0])).atoms) == 320
    universe = analysis.Universe(str(paths[0]), *map(str, paths))
    assert len(universe.trajectory) == 6
    for frame in universe.trajectory:
        snapshot = run.snapshot(10 * frame.frame)
        assert frame.positions == pytest.approx(snapshot["position"], abs=1e-5)
        assert frame.velocities == pytest.approx(snapshot["velocity"], abs=1e-5)
        assert frame.dimensions == pytest.approx([6.8, 6.8, 8.5, 90, 90, 90])
    times = [frame.time for frame in analysis.Universe(str(paths[0])).trajectory]
    assert times == pytest.approx(0.05 * np.arange(6))


def test_index_and_digest_are_as_documented(segments):
    run, _ = segments
    grids = ElementTree.parse(run.folder / "snapshots.xdmf").findall(".//Grid/Grid")
    assert [grid.find("Topology").get("NumberOfElements") for grid in grids] == ["320"] * 6
    for item in grids[-1].iter("DataItem"):
        array = run.snapshot()[item.text.split(":/")[1]]
        assert item.get("Dimensions").split() == [str(size) for size in array.shape]
        assert (item.get("NumberType")[0].lower(), item.get("Precision")) == (
            array.dtype.kind,
            str(array.itemsize),
        )

    with h5py.File(run.path_of("checkpoint", 50)) as file:
        hashes = file["id"][...]
        for column in [*file["position"][...].T, *file["velocity"][...].T]:
            hashes = file_format.entry(hashes, np.ascontiguousarray(column).view("u8"))
        assert file_format.digest(file["image"][...]) == file["image"].attrs["checksum"]
    assert f"{hashes.sum():016x}" == run.digest
