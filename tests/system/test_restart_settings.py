"""A restart runs with the checkpoint's settings, and with what the user has changed since."""

import json
import os
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from atoms import COPPER, crystal, metal_table
from conftest import EXE, ROOT, SMALL_TANK
from surfaces import box, write_binary

RESUME = ("--restart", "auto")
MELT = "[run]\nworkload = md\nsteps = 200\n[checkpoint]\nevery = 100\n[md]\nlattice_cells = 4\n"
FROM_FILE = MELT.replace("lattice_cells = 4", "data_file = start.data\ntemperature = 1")
METAL = MELT.replace("200", "10") + "eam_file = cu.eam.alloy\n"
DATA = ROOT / "tests/data"


@pytest.fixture
def write(tmp_path):
    def write(text, name="case.ini"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


def changes(run):
    return {key: tuple(c.values()) for key, c in run.results["history"][-1]["changes"].items()}


def test_keys_of_an_earlier_command_line_carry_over(miniapp, write):
    write(MELT)
    keys = {"md_thermostat": "nose-hoover", "md_temperature": 2, "md_cutoff": 3}
    miniapp(**keys)
    run = miniapp(*RESUME, ranks=2, run_steps=400)
    assert run.observables["pressure"] == pytest.approx(7.5107, abs=2e-3)
    assert run.digest == miniapp(out="unbroken", run_steps=400, **keys).digest
    assert "Keeps:          md.cutoff = 3\n" in run.stdout
    assert not changes(run)
    assert "is now" not in run.stderr


def test_keep_carries_over(miniapp):
    miniapp(run_steps=200, checkpoint_every=10, checkpoint_keep=1000)
    assert miniapp(*RESUME, run_steps=210).steps_of("checkpoint") == list(range(10, 211, 10))


def test_keys_of_the_job_do_not_carry_over(miniapp):
    miniapp(ranks=2, run_steps=5, checkpoint_every=5, parallel_decomposition="2 1")
    run = miniapp(*RESUME, ranks=3)
    assert (run.results["step"], changes(run)) == (37, {})


@pytest.mark.parametrize(
    ("edited", "source"), [("source = 1", 3), ("source = 1.0", 3), ("source = 2", 2), ("", 0)]
)
def test_only_an_edit_of_the_file_goes_before_an_earlier_command_line(
    miniapp, write, edited, source
):
    write("[heat]\ncells = 9 9\nsource = 1\n")
    miniapp(run_steps=5, checkpoint_every=5, heat_source=3)
    write(f"[heat]\ncells = 9 9\n{edited}\n")
    for steps in (10, 15):
        assert miniapp(*RESUME, run_steps=steps).results["input"]["heat"]["source"] == source


def test_a_default_follows_anew_only_when_what_it_follows_changes(miniapp, md, sph):
    first = miniapp(run_end_time=1e-3, run_steps=1e9, checkpoint_every=999)
    longer = miniapp(*RESUME, run_end_time=2e-3, run_steps=1e9)
    assert (first.results["step"], longer.results["step"], changes(longer)) == (100, 200, {})
    assert changes(miniapp(*RESUME, run_steps=210, heat_diffusivity=1))["heat.dt"][1] == 1.25e-5

    keys = {"out": "md", "md_lattice_cells": 4, "md_thermostat": "langevin"}
    md(run_steps=2, checkpoint_every=2, md_damping=1, **keys)
    run = md(*RESUME, run_steps=4, md_sigma=0.9, md_dt=0.001, **keys)
    assert changes(run) == {"md.sigma": (1, 0.9), "md.cutoff": (2.5, 2.25), "md.dt": (0.005, 0.001)}

    sph(out="sph", run_steps=2, checkpoint_every=2)
    run = sph(*RESUME, out="sph", run_steps=4, sph_viscosity=1e-3)
    assert changes(run).keys() == {"sph.viscosity", "sph.artificial_viscosity", "tank.walls"}


def test_a_checkpoint_alone_is_enough(miniapp, write, tmp_path):
    write(METAL, "inputs/cu.ini")
    shutil.copy(COPPER, tmp_path / "inputs/cu.eam.alloy")
    keys = {"ini": "inputs/cu.ini", "md_temperature": 900, "run_steps": 12}
    unbroken = miniapp(checkpoint_every=4, checkpoint_keep=9, out="old/out", **keys)
    (tmp_path / "inputs").rename(tmp_path / "old/inputs")
    (tmp_path / "inputs").symlink_to("old/inputs")
    miniapp("--restart", "old/out/checkpoint-000000004.h5", ini=None, out=None, run_steps=8)
    (tmp_path / "inputs").unlink()
    (tmp_path / "old").rename(tmp_path / "new")
    miniapp("--restart", "new/out/checkpoint-000000008.h5", ini=None, out=None, run_steps=10)
    last = ("--restart", "new/out/checkpoint-000000010.h5")
    assert miniapp(*last, ini=None, out="copy").results["step"] == 10
    run = miniapp(*RESUME, ini="new/inputs/cu.ini", out="new/out", run_steps=12)
    assert run.digest == unbroken.digest
    jobs = [(job["first_step"], job["step"], job["changes"]) for job in run.results["history"]]
    assert jobs == [(0, 4, {}), (4, 8, {}), (8, 10, {}), (10, 12, {})]


def test_auto_says_where_it_starts(miniapp):
    assert "no checkpoint, so the run starts at step 0" in miniapp(*RESUME).stdout
    assert "needs the input file" in miniapp(*RESUME, ini=None, code=2).message


def test_another_input_of_the_same_name_does_not_adopt_the_checkpoint(miniapp, write, tmp_path):
    write(MELT + "temperature = 0.2\n")
    write(MELT + "temperature = 3\n", "hot/case.ini")
    write("[heat]\ncells = 9 9\n", "heat/case.ini")
    write("# a copy\n" + MELT + "temperature = 0.2\n", "copy/case.ini")
    cold = miniapp(*RESUME, out=None)
    for other in ("hot/case.ini", "heat/case.ini"):
        message = miniapp(*RESUME, ini=other, out=None, ranks=2, code=2).message
        assert f"from {tmp_path}/case.ini, and {other} is another input" in message
    assert miniapp(*RESUME, ini="copy/case.ini", out=None).digest == cold.digest
    hot = miniapp(*RESUME, ini="hot/case.ini", out="own")
    assert hot.observables["temperature"] == pytest.approx(1.6314, abs=1e-3)


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
def test_a_folder_that_was_moved_or_copied_goes_on_with_its_edits(miniapp, write, tmp_path, how):
    write("[heat]\ncells = 9 9\n", "a/case.ini")
    miniapp(ini="a/case.ini", out="a/out", run_steps=5, checkpoint_every=5)
    how(tmp_path / "a", tmp_path / "b")
    write("[heat]\ncells = 9 9\nsource = 2\n", "b/case.ini")
    run = miniapp(*RESUME, ini="b/case.ini", out="b/out", run_steps=9)
    assert changes(run) == {"heat.source": (0, 2)}


def test_other_contents_of_a_data_file_are_refused_and_none_are_needed(miniapp, write, tmp_path):
    write(FROM_FILE)
    atoms, start = crystal(3, 1.68), tmp_path / "start.data"
    atoms.write(start, "\nPair Coeffs\n\n1 1 1")
    unbroken = miniapp(out="unbroken")
    miniapp(run_steps=100)
    atoms.write(start, "\nPair Coeffs\n\n1 2 1")
    assert "data_file = start.data has other contents" in miniapp(*RESUME, code=2).message
    meant = miniapp("--restart", "out/checkpoint-000000100.h5", out="meant", md_data_file=start)
    assert meant.observables["potential_energy"] < 1.8 * unbroken.observables["potential_energy"]
    atoms.position += 0.1
    atoms.write(tmp_path / "moved.data", "\nPair Coeffs\n\n1 1 1")
    assert "cannot change it" in miniapp(*RESUME, md_data_file="moved.data", code=2).message
    start.unlink()
    assert miniapp(*RESUME).digest == unbroken.digest


def test_another_table_takes_effect_only_when_it_is_asked_for(miniapp, write, tmp_path):
    write(METAL)
    table = tmp_path / "cu.eam.alloy"
    shutil.copy(COPPER, table)
    unbroken = miniapp(out="unbroken", run_steps=20)
    miniapp()
    shutil.copy(COPPER, tmp_path / "same.eam.alloy")
    assert table.write_text(COPPER.read_text().replace("63.546", "60")) < COPPER.stat().st_size
    assert "Put the earlier cu.eam.alloy back" in miniapp(*RESUME, ranks=2, code=2).message

    saved = ("--restart", "out/checkpoint-000000010.h5")
    same = miniapp(*saved, out="same", run_steps=20, md_eam_file="same.eam.alloy")
    assert (same.digest, changes(same)) == (unbroken.digest, {})
    other = miniapp(*RESUME, run_steps=20, md_eam_file="cu.eam.alloy")
    assert other.digest != unbroken.digest
    assert list(changes(other)) == ["md.eam_file"]
    shutil.copy(COPPER, table)
    assert "another name" in miniapp(*RESUME, md_eam_file="cu.eam.alloy", code=2).message


def test_a_run_from_its_own_earlier_output_goes_on(miniapp):
    keys = {"output_snapshot_every": 10, "heat_file": "out/snapshot-000000010.h5"}
    miniapp(output_snapshot_every=10)
    first = miniapp(run_steps=20, checkpoint_every=10, **keys)
    moved = first.results["history"][0]["set_aside"]
    assert moved == {"heat.file": "out/set-aside-1/snapshot-000000010.h5"}
    miniapp(*RESUME, run_steps=30, **keys)
    assert miniapp(*RESUME).digest == miniapp(out="unbroken", heat_file=moved["heat.file"]).digest


def test_a_surface_need_not_be_there(sph, tmp_path):
    write_binary(tmp_path / "a.stl", box((0.6, 0, -1), (0.9, 0.2, 1)))
    keys = ["obstacle.a.stl=a.stl", "obstacle.b.min=1 0", "obstacle.b.max=1.2 0.2"]
    keys += ["probe.H.kind=height", "probe.H.at=0.5"]
    unbroken = sph(*keys, out="unbroken", run_steps=30)
    sph(*keys, ranks=2, run_steps=10, checkpoint_every=10)
    (tmp_path / "a.stl").unlink()
    sph(*RESUME, run_steps=20)
    run = sph(*RESUME, ranks=3, run_steps=30)
    assert (run.digest, run.observables) == (unbroken.digest, unbroken.observables)


@pytest.mark.quick
def test_replicas_get_new_velocities_once(miniapp, write):
    write(MELT)
    first = miniapp()
    saved = ("--restart", first.path_of("checkpoint", 200), "md.temperature=2")
    ask = ("md.velocities=random", "run.seed=7")
    drawn = miniapp(*saved, *ask, out="a", run_steps=300)
    assert drawn.column("temperature")[0] == pytest.approx(2, rel=1e-12)
    miniapp(*saved, *ask, out="b", run_steps=250, ranks=2)
    assert miniapp(*RESUME, *ask, out="b", run_steps=300).digest == drawn.digest
    again = miniapp(*RESUME, "run.seed=8", out="b", run_steps=300)
    assert again.digest != drawn.digest
    assert again.observables["temperature"] == pytest.approx(2, rel=1e-12)


@pytest.mark.parametrize("key", ["run.seed=7", "md.temperature=2", "md.damping=2"])
def test_a_change_that_would_do_nothing_is_refused(miniapp, write, key):
    write(MELT)
    miniapp(run_steps=2)
    assert "the change would have no effect" in miniapp(*RESUME, key, code=2).message


def test_a_seed_of_the_first_state_cannot_change(miniapp):
    miniapp(heat_initial="random", checkpoint_every=99)
    assert "[run] seed = 2 does not match" in miniapp(*RESUME, run_seed=2, code=2).message


def test_a_second_input_may_drop_the_thermostat(miniapp, write):
    write(MELT + "thermostat = nose-hoover\ntemperature = 1\ndamping = 0.2\n")
    write(MELT, "nve.ini")
    saved = miniapp().path_of("checkpoint", 200)
    run = miniapp("--restart", saved, ini="nve.ini", out="nve", run_steps=300)
    assert np.ptp(run.column("total_energy")) < 2e-3 * abs(run.observables["total_energy"])


def test_averages_begin_anew_and_the_state_before_the_change_stays(miniapp, write):
    write(MELT + "density = 1\ntemperature = 0.2\nthermostat = langevin\n")

    def peak(folder):
        return np.loadtxt(folder / "rdf.csv", delimiter=",", skiprows=1)[:, 1].max()

    cold = peak(miniapp(run_steps=1000).folder)
    hot = ("md.temperature=3", "run.steps=2000")
    twin = miniapp("--restart", "out/checkpoint-000001000.h5", *hot, out="b", md_rdf_start=1001)
    run = miniapp(*RESUME, *hot)
    assert peak(run.folder) == peak(twin.folder) == pytest.approx(2.588, abs=0.15)
    assert peak(run.folder / "set-aside-1") == cold
    assert miniapp(*RESUME, run_steps=2200).steps_of("checkpoint") == [1000, 2100, 2200]


@pytest.mark.quick
def test_a_wall_takes_a_new_temperature(miniapp):
    keys = {"heat_cells": "8 7", "heat_initial": "sine", "output_snapshot_every": 10}
    field = miniapp(run_steps=10, checkpoint_every=10, **keys).field()
    run = miniapp(*RESUME, ranks=4, run_steps=30, heat_boundary=5, heat_boundary_x_max=-9)
    for _ in range(20):
        rim = np.pad(field, 1, constant_values=5)
        rim[-1] = -9
        field = field / 2 + (rim[2:, 1:-1] + rim[:-2, 1:-1] + rim[1:-1, 2:] + rim[1:-1, :-2]) / 8
    assert run.field() == pytest.approx(field, abs=1e-13)
    assert run.results["compared"]["heat_balance"] == 20


def test_when_a_run_ends_with_a_checkpoint(miniapp):
    plain = miniapp()
    assert plain.results["input"]["checkpoint"]["every_seconds"] == 1800
    assert plain.steps_of("checkpoint") == []
    asked = miniapp(run_steps=5, checkpoint_every_seconds=1800)
    assert asked.steps_of("checkpoint") == [5]
    assert miniapp(*RESUME, checkpoint_every_seconds=0).steps_of("checkpoint") == [5, 37]


@pytest.mark.parametrize("workload", ["heat", "md", "sph", "pipeline", "sgemm"])
def test_format_1_goes_on_with_or_without_its_input(miniapp, tmp_path, workload):
    saved = shutil.copy(DATA / f"{workload}-format1.h5", tmp_path)
    with_input = miniapp("--restart", saved, ini=DATA / f"{workload}-format1.ini", out="with")
    with h5py.File(saved) as file:
        halfway = int(file.attrs["step"]) + 1
    alone = miniapp("--restart", saved, ini=None, run_steps=halfway)
    then = miniapp(*RESUME, ini=DATA / f"{workload}-format1.ini")
    assert changes(with_input) == changes(alone) == changes(then) == {}
    assert then.digest == with_input.digest


def test_format_1_tells_defaults_from_given_values(miniapp):
    run = miniapp("--restart", DATA / "md-format1.h5", "md.dt=0.001", "run.steps=15", ini=None)
    assert changes(run) == {"md.dt": (0.005, 0.001), "md.damping": (0.5, 0.1)}
    keys = {"out": "heat", "run_steps": 15, "heat_boundary": 7, "heat_diffusivity": 1}
    heat = miniapp("--restart", DATA / "heat-format1.h5", ini=None, **keys).results["input"]["heat"]
    faces = [heat[f"boundary_{face}"] for face in ("x_min", "x_max", "y_min", "y_max")]
    assert (faces, heat["dt"]) == ([2, 7, 7, "insulated"], 1.25e-5)


def test_format_1_keeps_the_elements_and_masses_that_it_ran_with(miniapp, tmp_path):
    """By their masses the types are Co and Ni, yet they ran in the table's order, and without the
    mass of [md]. The value is that of the unbroken run which wrote the checkpoint."""
    table = tmp_path / "NiCo.eam.alloy"
    table.write_text(metal_table(["Ni", "Co"], energy=1.1))
    saved = ("--restart", DATA / "eam-format1.h5")
    assert "though no key has changed" in miniapp(*saved, ini=None, code=2).message
    table.write_text(metal_table(["Ni", "Co"]))
    miniapp(*saved, ini=None, run_steps=15)
    run = miniapp("--restart", "out/checkpoint-000000015.h5", ini=None, run_steps=20)
    assert run.observables["temperature"] == pytest.approx(224.446871934, rel=1e-9)


def test_the_manual_extends_branches_and_makes_replicas(write, tmp_path):
    write("[run]\nworkload = md\n[md]\nlattice_cells = 2\n", "melt.ini")
    blocks = (ROOT / "docs/running.md").read_text().split("```sh\n")
    (script,) = (block.split("```")[0] for block in blocks if block.startswith("miniapp melt.ini"))
    (tmp_path / "miniapp").symlink_to(EXE)
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, check=True)
    results = [json.loads(path.read_text()) for path in tmp_path.glob("out/*/results.json")]
    assert len({one["digest"] for one in results}) == 5
    assert {one["input"]["md"]["thermostat"] for one in results} == {"nose-hoover"}


def test_another_input_is_a_stranger_whichever_command_line_made_the_difference(
    miniapp, write, tmp_path
):
    write(MELT)
    write(MELT, "other/case.ini")
    first = miniapp(*RESUME, run_steps=2, md_thermostat="langevin")
    other = {"ini": "other/case.ini", "run_steps": 2}
    assert "another md.thermostat" in miniapp(*RESUME, code=2, **other).message
    other["md_thermostat"] = "langevin"
    assert "another md.cutoff" in miniapp(*RESUME, code=2, md_cutoff=3, **other).message
    assert miniapp(*RESUME, **other).digest == first.digest
    (tmp_path / "case.ini").rename(tmp_path / "renamed.ini")
    assert miniapp(*RESUME, ini="renamed.ini", run_steps=2).digest == first.digest


def test_a_change_outlives_a_job_that_takes_no_step(miniapp):
    first = miniapp(run_steps=10, checkpoint_every=10)
    before = {path.name: path.read_bytes() for path in first.folder.glob("[cr]*")}
    twin = miniapp("--restart", first.path_of("checkpoint", 10), out="twin", heat_source=9)
    assert changes(miniapp(*RESUME, run_steps=10, heat_source=9)) == {"heat.source": (0, 9)}
    miniapp(*RESUME, run_steps=10, checkpoint_keep=9)
    run = miniapp(*RESUME)
    assert (run.digest, run.steps_of("checkpoint")) == (twin.digest, [10, 20, 30, 37])
    assert {path.name: path.read_bytes() for path in run.folder.glob("set-aside-*/*")} == before


@pytest.mark.parametrize("key", ["md.rdf_bins=50", "md.rdf_start=150"])
def test_another_kind_of_average_sets_the_earlier_aside(miniapp, write, key):
    write(MELT)
    earlier = (miniapp(run_steps=100).folder / "rdf.csv").read_text()
    assert (miniapp(*RESUME, key).folder / "set-aside-1/rdf.csv").read_text() == earlier


def test_a_section_that_is_removed_goes_whole(miniapp, write):
    write(SMALL_TANK + "[probe.p]\nat = 0.1 0.1\n")
    assert "p" in miniapp("probe.p.kind=velocity", run_steps=2, checkpoint_every=2).observables
    write(SMALL_TANK)
    assert "p" not in miniapp(*RESUME, run_steps=4).observables


def test_an_inherited_end_is_pointed_out(miniapp):
    saved = miniapp(checkpoint_every=99).path_of("checkpoint", 37)
    assert (
        "run.steps = 37 also ends" in miniapp("--restart", saved, ini=None, run_end_time=1).stderr
    )
