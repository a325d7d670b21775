"""LAMMPS dumps and extended XYZ: others read ours, and we read theirs."""

import numpy as np
import pytest
from atoms import COPPER, SILICON, shaken_crystal
from lammps_runs import assert_follows, lammps, needs_lammps

STRAINED = ["md.data_file=start.data", f"md.eam_file={COPPER}", "md.strain_rate=1 0 -1"]
STRAINED += ["run.steps=10", "output.snapshot_every=5"]


@pytest.fixture
def dumped(md, tmp_path):
    shaken_crystal((3, 3, 5), 3.6, speed=8, masses=(63.546,) * 2).write(tmp_path / "start.data")
    return lambda form, *more, **keys: md(*STRAINED, *more, md_dump=form, **keys)


def dump_of(run, step=10):
    (path,) = run.folder.glob(f"dump-{step:09d}.*")
    return path


@pytest.mark.parametrize(("form", "name"), [("lammps", "lammps-dump-text"), ("extxyz", "extxyz")])
def test_ase_reads_what_any_ranks_write(dumped, form, name):
    io = pytest.importorskip("ase.io")
    run = dumped(form, ranks=2)
    alone = dumped(form, out="alone", checkpoint_background="no")
    for step in (0, 5, 10):
        assert dump_of(run, step).read_text() == dump_of(alone, step).read_text()
    atoms, frame = io.read(dump_of(run, 5), format=name), run.snapshot(5)
    assert set(atoms.symbols) == {"Cu"}
    assert np.array_equal(atoms.positions, frame["position"])
    assert atoms.cell.lengths() == pytest.approx(frame["box_length"], rel=1e-15)


@pytest.mark.filterwarnings("ignore")
def test_mdanalysis_reads_the_dumps_as_a_trajectory(dumped, tmp_path):
    analysis = pytest.importorskip("MDAnalysis")
    run = dumped("lammps")
    joined = tmp_path / "all.lammpstrj"
    joined.write_text("".join(dump_of(run, step).read_text() for step in (0, 5, 10)))
    universe, frame = analysis.Universe(str(joined), format="LAMMPSDUMP"), run.snapshot()
    last = universe.trajectory[2]
    assert list(universe.atoms.ids) == list(frame["id"])
    assert last.dimensions[:3] == pytest.approx(frame["box_length"])
    assert last.positions - last.positions[0] == pytest.approx(
        frame["position"] - frame["position"][0], abs=1e-5
    )


@needs_lammps
def test_lammps_and_we_go_on_from_our_dumps(dumped, md, tmp_path):
    run = dumped("lammps")
    commands = f"""pair_style eam/alloy
        pair_coeff * * {COPPER} Cu Cu
        read_dump {dump_of(run)} 10 x y z vx vy vz ix iy iz box yes"""
    wanted = lammps(tmp_path, "metal", "", commands, 0.001, steps=0)
    start = dump_of(dumped("extxyz", out="xyz"))
    again = md(
        md_eam_file=COPPER, md_data_file=start, out="again", ranks=2, output_snapshot_every=1
    )
    assert_follows(again, wanted, 1e-10)
    for name in ["id", "type", "image", "velocity"]:
        assert np.array_equal(again.snapshot()[name], run.snapshot()[name])


def test_a_restart_sets_later_dumps_aside_and_spares_those_of_others(dumped):
    run = dumped("lammps", checkpoint_every=5)
    theirs = run.folder / "dump-000000099.lammpstrj"
    theirs.write_text("\n".join(map(str.strip, dump_of(run).read_text().splitlines())))
    dumped("extxyz", "--restart", run.path_of("checkpoint", 5))
    assert dump_of(run).suffix == ".extxyz"
    assert [path.name for path in run.folder.glob("set-aside-*/dump*")] == [
        "dump-000000010.lammpstrj"
    ]
    assert theirs.exists()


def test_a_crystal_from_ase_starts_with_its_velocities(md, tmp_path):
    build = pytest.importorskip("ase.build")
    atoms = build.bulk("Si", cubic=True, a=5.431) * 2
    atoms.set_momenta(np.random.RandomState(1).normal(size=(64, 3)))
    atoms.info |= {"note": "a b=c # d", "stress": np.ones(6)}
    atoms.new_array("unused", np.ones((64, 5)))
    atoms.write(tmp_path / "a.xyz")
    text = (tmp_path / "a.xyz").read_text()
    (tmp_path / "a.xyz").write_text(text, encoding="utf-8-sig", newline="\r\n")
    found = md(md_data_file="a.xyz", md_potential_file=SILICON["sw"]).observables
    assert found["kinetic_energy"] == pytest.approx(atoms.get_kinetic_energy(), rel=1e-6)
    assert found["potential_energy"] / 64 == pytest.approx(-4.3366, rel=1e-6)


BOX = 'Lattice="9 0 0 0 9 0 0 0 9"'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n\nAr 0 0 0", "a.xyz:2: this line gives no box"),
        ('1\nLattice="9 0 0 1 9 0 0 0 9"\nAr 0 0 0', "a.xyz:2: tilt"),
        ('1\nLattice="9 0 0\nAr 0 0 0', "a number of Lattice"),
        (f'1\n{BOX} pbc="T T F"\nAr 0 0 0', "not periodic"),
        (f"2\n{BOX}\nAr 0 0 0", "ends before its last atom"),
        (f"1\n{BOX}\nAr 0 0 0\n1\n{BOX}\nAr 0 0 0", "a.xyz:4: the file goes on"),
        (f"1\n{BOX}\nAr 0 0 0 1", "has 5 values, and Properties asks for 4"),
        (f"1\n{BOX} Properties=species:S:1\nAr", "needs pos:R:3"),
        (f"2\n{BOX} Properties=id:I:1:type:I:1:pos:R:3\n7 1 0 0 0\n7 1 2 2 2", "listed twice"),
    ],
)
def test_a_bad_file_is_refused(md, tmp_path, text, message):
    (tmp_path / "a.xyz").write_text(text)
    assert message in md(md_data_file="a.xyz", code=2).message


@pytest.mark.parametrize(("stem", "ranks"), [("", 1), ("Type_", 2)])
def test_species_that_are_numbers_keep_their_order(md, tmp_path, stem, ranks):
    head = f"3\n{BOX} Properties=species:S:1:pos:R:3:masses:R:1:velocity:R:3\n"
    lines = [f"{stem}{n} {n} {n} 0 {n} 0 0 {n / 10}\n" for n in (2, 10, 7)]
    (tmp_path / "a.xyz").write_text(head + "".join(lines))
    run = md(md_data_file="a.xyz", output_snapshot_every=1, ranks=ranks)
    assert list(run.snapshot()["type"]) == [1, 3, 2]
    assert run.observables["kinetic_energy"] == pytest.approx((2**3 + 10**3 + 7**3) / 200)


@pytest.mark.parametrize("text", ["ITEM: TIMESTEP\n0\n", f"1\n{BOX}\nAr 0 0 0\n"])
def test_another_format_is_told_the_right_ones(md, tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert "LAMMPS data file, or extended XYZ named" in md(md_data_file="a.txt", code=2).message


def test_atoms_that_ase_has_fixed_are_warned_of(md, tmp_path):
    head = f"1\n{BOX} Properties=species:S:1:pos:R:3:move_mask:L:1"
    (tmp_path / "a.xyz").write_text(f"{head}\nAr 0 0 0 F")
    assert "a.xyz: move_mask is not read" in md(md_data_file="a.xyz").stderr


def test_a_dump_needs_snapshots(md):
    assert "snapshot_every is 0" in md(md_dump="lammps", code=2).message
