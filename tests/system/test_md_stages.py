"""The minimiser, stages, ramps and frozen types."""

import csv

import numpy as np
import pytest
from atoms import COPPER, SILICON, crystal, displacements, shaken_crystal
from lammps_runs import assert_follows, lammps, needs_lammps, potential

STAGES = """[run]
workload = md
[md]
data_file = start.data
temperature = 1
rdf_every = 5
[stage.relax]
steps = 500
minimize = yes
barostat = aniso
force_tolerance = 1e-2
[stage.heat]
steps = 30
thermostat = nose-hoover
temperature_end = 3
barostat = iso
pressure = 2
[stage.hold]
steps = 20
dt = 0.002
[stage.a-quench]
steps = 25
thermostat = langevin
temperature = 3
temperature_end = 0
damping = 0.005
"""


@pytest.fixture
def staged(miniapp, tmp_path):
    shaken_crystal((5, 5, 6), 1.6, speed=1, masses=(1.0, 2.0)).write(tmp_path / "start.data")
    (tmp_path / "stages.ini").write_text(STAGES)
    return lambda *more, ini="stages.ini", **keys: miniapp(*more, ini=ini, **keys)


def rdf(run):
    with open(run.folder / "rdf.csv") as file:
        return list(csv.DictReader(file))


def test_stages_run_in_order_and_restart_anywhere(staged):
    unbroken = staged(out="unbroken", output_report_every=0)
    relaxed = int(unbroken.column("step")[1])
    assert 10 < relaxed < 500
    assert list(unbroken.column("step")[1:] - relaxed) == [0, 30, 50, 75]
    assert np.diff(unbroken.column("time"))[1:] == pytest.approx([0.15, 0.04, 0.125])
    assert unbroken.column("temperature")[1] == 0
    assert unbroken.column("temperature")[-1] < 0.3 < unbroken.column("temperature")[-2]
    assert (
        unbroken.column("volume")[2] == unbroken.column("volume")[4] != unbroken.column("volume")[1]
    )
    assert list(rdf(unbroken)[0])[-4:] == [
        "stage_relax",
        "stage_heat",
        "stage_hold",
        "stage_a-quench",
    ]

    for ranks, last in [(2, 9), (1, relaxed), (3, relaxed + 11), (4, relaxed + 41)]:
        staged("--restart", "auto", ranks=ranks, run_steps=last, checkpoint_every=9999)
    newest = unbroken.path_of("checkpoint", relaxed + 41).name
    run = staged("--restart", f"out/{newest}", ini=None, run_steps=575)
    assert (run.digest, run.observables) == (unbroken.digest, unbroken.observables)
    assert rdf(run) == rdf(unbroken)


def test_a_stage_can_be_added_at_a_restart(md):
    keys = ["md.lattice_cells=4", "checkpoint.every=99", "stage.melt.steps=20", "md.rdf_every=5"]
    more = ["stage.cool.steps=10", "stage.cool.thermostat=langevin", "run.steps=30"]
    md(*keys, run_steps=20)
    added, whole = md(*keys, *more, "--restart", "auto"), md(*keys, *more, out="whole")
    assert (added.digest, rdf(added)) == (whole.digest, rdf(whole))


def test_each_stage_has_its_own_g_of_r(md):
    """In an ideal gas it is 1, whatever the volume does."""
    keys = [
        "md.epsilon=0",
        "md.lattice_cells=7",
        "md.temperature=900",
        "md.rdf_every=3",
        "md.rdf_bins=2",
    ]
    keys += ["stage.mix.steps=30", "stage.grow.steps=60", "stage.grow.strain_rate=2 1 0"]
    rows = rdf(md(*keys, run_steps=90, md_dt=0.002))
    assert float(rows[1]["stage_grow"]) == pytest.approx(1, abs=0.01)
    assert rows[1]["g"] == rows[1]["stage_grow"] != rows[1]["stage_mix"]


def test_the_minimiser_finds_silicons_lattice_constant(md):
    keys = {"md_potential_file": SILICON["sw"], "md_lattice_cells": "2 2 3", "run_steps": 1000}
    run = md(md_lattice_constant=5.6, md_minimize="yes", md_barostat="aniso", **keys)
    assert run.results["step"] < 300
    assert run.observables["box_z"] / 3 == pytest.approx(5.43094978, abs=1e-5)
    assert run.observables["potential_energy"] / 96 == pytest.approx(-4.3366, rel=1e-6)


@pytest.mark.parametrize("end", ["run.steps=5", "run.end_time=0.005"])
def test_a_minimiser_that_is_short_of_steps_says_so(shipped, end):
    assert shipped("copper_vacancy", end).stderr.count("has used up its steps") == 1


def test_a_minimiser_stops_before_its_box_is_too_small(shipped):
    keys = ["md.barostat=iso", "md.pressure=2e7", "md.skin=0.5", "run.steps=30"]
    stopped = shipped("copper_vacancy", *keys, ranks=2, code=75)
    assert "the box would shrink" in stopped.stderr
    resumed = shipped("copper_vacancy", *keys, "--restart", "auto")
    assert resumed.digest == shipped("copper_vacancy", *keys, out="unbroken").digest


def test_the_vacancy_in_copper_has_the_published_energy(shipped):
    """Foiles, Baskes and Daw give 1.28 eV, and LAMMPS the further digits."""
    run = shipped("copper_vacancy", md_eam_file=potential("Cu_u3.eam"))
    assert run.observables["max_force"] < 1e-8
    assert run.observables["potential_energy"] + 255 * 3.54 == pytest.approx(1.284738, abs=1e-5)


def test_overlapping_atoms_are_pushed_apart(md, tmp_path):
    atoms = crystal(4, 1.7)
    atoms.position = np.random.RandomState(1).uniform(0, 6.8, atoms.position.shape)
    keys = {"md_data_file": atoms.write(tmp_path / "a.data"), "md_minimize": "yes"}
    assert md(run_steps=300, **keys).observables["potential_energy"] / 256 < -6


@needs_lammps
def test_a_ramp_follows_lammps_and_keeps_its_length(md, tmp_path):
    shaken_crystal((4, 4, 4), 1.68, speed=2).write(tmp_path / "start.data")
    style = ("lj", "pair_style lj/cut 2.5", "pair_coeff * * 1 1", 0.005)
    wanted = lammps(tmp_path, *style, "nvt temp 1 3 0.1")
    keys = ["md.data_file=start.data", "md.thermostat=nose-hoover", "md.damping=0.1"]
    keys += ["md.temperature=1", "md.temperature_end=3", "output.report_every=10"]
    run = md(*keys, run_steps=100, checkpoint_every=50)
    assert_follows(run, wanted, 1e-3)
    older = ["--restart", run.path_of("checkpoint", 50)]
    md(*keys, *older, run_steps=70, out="parts")
    assert md(*keys, "--restart", "auto", run_steps=100, out="parts").digest == run.digest


@pytest.mark.parametrize(
    "motion", ["thermostat=nose-hoover", "thermostat=langevin", "minimize=yes"]
)
def test_frozen_atoms_stay_and_each_type_has_its_msd(md, tmp_path, motion):
    path = shaken_crystal((3, 3, 3), 3.6, speed=3, masses=(63.5, 63.5)).write(tmp_path / "a.data")
    keys = [f"md.eam_file={COPPER}", "md.temperature=300", "type.2.frozen=yes", f"md.{motion}"]
    run = md(*keys, md_data_file=path, run_steps=30, output_snapshot_every=30)
    moved, frozen = np.sum(displacements(run) ** 2, axis=1), run.snapshot()["type"] == 2
    assert not moved[frozen].any()
    assert run.observables["msd_2"] == 0
    assert run.observables["msd_1"] == pytest.approx(moved[~frozen].mean())
    wanted = 2 * run.observables["kinetic_energy"] / (3 * np.sum(~frozen) * 8.617343e-5)
    assert run.observables["temperature"] == pytest.approx(wanted)


def test_the_types_msds_add_up(md):
    keys = ["type.2.fraction=0.25", "type.2.mass=9", "md.thermostat=langevin"]
    found = md(*keys, md_lattice_cells=4, run_steps=20).observables
    assert 0.75 * found["msd_1"] + 0.25 * found["msd_2"] == pytest.approx(found["msd"])
    assert found["msd_1"] > 2 * found["msd_2"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["stage.a.dt=0.001"], "has no steps"),
        (["stage.a,b.steps=1"], "needs a name of up to 40 letters"),
        (["stage.a.steps=1", "stage.a.pressure=1"], "there is no barostat"),
        (["md.temperature_end=2"], "there is no thermostat"),
        (["md.force_tolerance=1"], "minimize is off"),
        (["stage.a.steps=1", "stage.a.damping=1"], "there is no thermostat"),
        (["stage.a.steps=1", "stage.b.steps=1", "stage.b.temperature=2"], "draws no velocities"),
        (["stage.a.steps=1", "stage.a.minimize=yes", "stage.a.thermostat=langevin"], "minimiser"),
        (["md.thermostat=nose-hoover", "md.temperature_end=0"], "a temperature above 0"),
    ],
)
def test_keys_that_cannot_work_are_refused(md, keys, message):
    assert message in md(*keys, code=2).message
