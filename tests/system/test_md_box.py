"""A box that changes: the barostat and the strain rate."""

import numpy as np
import pytest
from atoms import COPPER, DIAMOND, SILICON, shaken_crystal
from conftest import too_slow_sanitized
from lammps_runs import THERMO, assert_follows, lammps, needs_lammps

STEPS = {"md_data_file": "start.data", "run_steps": 100, "output_report_every": 10}
HOT = ["md.lattice_cells=4 4 7", "md.temperature=3", "md.dt=0.004", "md.rdf_every=9"]
NOSE_HOOVER = ["md.thermostat=nose-hoover", "md.damping=0.2"]


@needs_lammps
@pytest.mark.parametrize(
    ("fix", "keys"),
    [
        ("npt temp 2 2 0.2 iso 1 1 1", [*NOSE_HOOVER, "md.barostat=iso", "md.tail_correction=yes"]),
        ("npt temp 2 2 0.2 aniso 1 1 1", [*NOSE_HOOVER, "md.barostat=aniso"]),
        ("nph aniso 1 1 1 pchain 0 ptemp 2", ["md.barostat=aniso", "md.velocities=auto"]),
    ],
)
def test_the_barostat_follows_lammps(md, tmp_path, fix, keys):
    atoms = shaken_crystal((5, 4, 6), 1.68, speed=2)
    atoms.velocity *= np.sqrt(2 * (atoms.velocity.size - 3) / np.sum(atoms.velocity**2))
    atoms.write(tmp_path / "start.data")
    tail = "yes" if "md.tail_correction=yes" in keys else "no"
    commands = f"pair_coeff * * 1 1\npair_modify tail {tail}"
    wanted = lammps(tmp_path, "lj", "pair_style lj/cut 2.5", commands, 0.005, fix)
    run = md(*keys, md_temperature=2, md_pressure=1, md_pressure_damping=1, ranks=2, **STEPS)
    assert abs(run.column("volume")[-1] / run.column("volume")[0] - 1) > 0.01
    assert_follows(run, wanted, 1e-8)


@needs_lammps
@pytest.mark.parametrize(
    ("style", "file", "element", "shape"),
    [
        ("eam/alloy", f"md.eam_file={COPPER}", "Cu", {"constant": 3.6, "masses": (63.546,)}),
        (
            "sw",
            f"md.potential_file={SILICON['sw']}",
            "Si",
            {"constant": 5.4, "masses": (28.0,), "basis": DIAMOND},
        ),
    ],
    ids=["eam", "sw"],
)
def test_a_crystal_under_pressure_follows_lammps(md, tmp_path, style, file, element, shape):
    shaken_crystal((3, 3, 4), speed=4, **shape).write(tmp_path / "start.data")
    commands = f"pair_style {style}\npair_coeff * * {file.split('=')[1]} {element}"
    fix = "npt temp 600 600 0.1 aniso 2e4 2e4 0.5"
    wanted = lammps(tmp_path, "metal", "", commands, 0.001, fix)
    keys = [file, "md.thermostat=nose-hoover", "md.temperature=600", "md.barostat=aniso"]
    keys += ["md.pressure=2e4", "md.pressure_damping=0.5"]
    assert_follows(md(*keys, **STEPS), wanted, 1e-8)
    assert_follows(md(*keys, md_precision="mixed", **STEPS), wanted, 2e-4)


def test_straining_does_the_work_of_the_stress(md):
    """A cold crystal stays perfect, so it also ends as one that is built that way."""
    keys = {"md_lattice_cells": 5, "md_temperature": 0, "md_shift": "yes", "md_cutoff": 2.2}
    rates = "-0.2 -0.2 -0.2"
    run = md(
        md_lattice_constant=1.7, md_strain_rate=rates, run_steps=150, output_report_every=1, **keys
    )
    assert run.column("box_y") == pytest.approx(8.5 * (1 - 0.2 * run.column("time")), rel=1e-13)
    assert run.observables["list_builds"] > 1
    assert run.observables["msd"] < 1e-20
    pressure, energy = run.column("pressure"), run.column("total_energy")
    work = -np.sum((pressure[1:] + pressure[:-1]) / 2 * np.diff(run.column("volume")))
    assert energy[-1] - energy[0] == pytest.approx(work, rel=5e-3)
    built = md(md_lattice_constant=1.7 * 0.85, out="built", **keys)
    assert energy[-1] == pytest.approx(built.observables["total_energy"], rel=1e-11)


MODES = {
    "iso": [*NOSE_HOOVER, "md.barostat=iso", "md.pressure=0", "md.pressure_damping=0.4"],
    "pulled": ["md.barostat=aniso", "md.pressure=9", "md.strain_rate=0 0 1", "md.precision=mixed"],
    "fixed-lists": [
        "md.thermostat=langevin",
        "md.barostat=aniso",
        "md.pressure_damping=0.4",
        "md.rebuild_every=4",
    ],
    "ramp": [*NOSE_HOOVER, "md.temperature_end=1", "md.ramp_steps=30", "md.strain_rate=1 0 -0.5"],
}


@pytest.mark.parametrize(
    "mode",
    ["pulled", *(pytest.param(mode, marks=pytest.mark.long) for mode in MODES if mode != "pulled")],
)
def test_a_relay_of_restarts_on_other_ranks(md, mode):
    keys = [*HOT, *MODES[mode]]
    unbroken = md(*keys, run_steps=40, out="unbroken")
    assert unbroken.observables["list_builds"] > 4
    for ranks, last in [(3, 7), (8, 19), (1, 20), (2, 40)]:
        run = md(*keys, "--restart", "auto", ranks=ranks, run_steps=last, checkpoint_every=99)
    assert (run.digest, run.observables) == (unbroken.digest, unbroken.observables)
    assert run.results["checks"] == unbroken.results["checks"]
    assert (run.folder / "rdf.csv").read_text() == (unbroken.folder / "rdf.csv").read_text()


@pytest.mark.parametrize("interval", [0, pytest.param(1, marks=pytest.mark.long)])
def test_a_box_that_becomes_too_small_stops_with_a_checkpoint(md, interval):
    keys = ["md.lattice_cells=4", "md.density=0.5", "md.strain_rate=0 0 -1", "md.dt=0.002"]
    keys += ["run.steps=170", "md.rdf_every=1", f"md.rebuild_every={interval}"]
    slabs = {"ranks": 2, "parallel_decomposition": "1 1 2"}
    stopped = md(*keys, code=75, **slabs)
    assert "in step 150, the box would shrink to 5.6 in z" in stopped.stderr
    assert stopped.steps_of("checkpoint") == [149]
    assert "cannot" in md(*keys, "--restart", "auto", code=2, **slabs).message
    unbroken, resumed = md(*keys, out="unbroken"), md(*keys, "--restart", "auto")
    assert (resumed.digest, resumed.observables) == (unbroken.digest, unbroken.observables)
    assert (resumed.folder / "rdf.csv").read_text() == (unbroken.folder / "rdf.csv").read_text()


def test_output_has_the_true_box(md):
    keys = ["md.strain_rate=0.2 0 -0.1", "md.write_data=yes", "output.snapshot_every=3"]
    run = md(*keys, md_lattice_cells=4, run_steps=3)
    frame, found = run.snapshot(), run.observables
    assert list(frame["box_length"]) == [found[f"box_{axis}"] for axis in "xyz"]
    assert np.all(
        np.abs(frame["position"] - frame["box_lo"] - frame["box_length"] / 2)
        <= frame["box_length"] / 2
    )
    again = md(md_data_file="out/final.data", out="again").observables
    for name in ["potential_energy", "pressure_xx", "pressure_yz", "volume"]:
        assert again[name] == pytest.approx(found[name], rel=1e-10)


def test_a_barostat_that_runs_away_is_named(md):
    keys = ["md.barostat=iso", "md.pressure=-1e4", "md.pressure_damping=0.02"]
    run = md(*keys, md_lattice_cells=4, run_steps=50, code=3)
    assert (
        "the box would have changed by a tenth. pressure_damping is 4 dt" in run.stdout + run.stderr
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["md.pressure=1"], "there is no barostat"),
        (["md.barostat=iso", "md.strain_rate=1 1 1"], "has no axis to hold"),
        (["md.strain_rate=1e9 0 0"], "more than 1% in a step"),
        (["md.strain_rate=1 0 0", "md.minimize=yes"], "the minimiser has none"),
        (["md.barostat=iso", "run.kernels=plain"], "is for a box that stays"),
    ],
)
def test_keys_that_cannot_work_are_refused(md, keys, message):
    assert message in md(*keys, code=2).message


@pytest.mark.long
def test_the_density_of_the_liquid_is_allen_and_tildesleys(md):
    keys = ["md.lattice_cells=6", "md.density=0.75", "md.shift=yes", "md.temperature=1"]
    keys += [*NOSE_HOOVER, "md.barostat=iso", "md.pressure=0.99", "md.pressure_damping=2"]
    run = md(*keys, run_steps=40000, output_report_every=20)
    assert run.column("density")[200:].mean() == pytest.approx(0.7501, abs=0.002)


@pytest.mark.parametrize("staged", [False, True])
def test_a_cold_crystal_swings_about_its_pressure(md, staged):
    """Half a swing takes the pressure as far above the barostat's as it began below."""
    keys = [f"md.eam_file={COPPER}", "md.lattice_cells=3", "md.barostat=iso", "md.pressure=1e4"]
    keys += (
        ["stage.cold.steps=100", "stage.cold.temperature=0.01"]
        if staged
        else ["md.temperature=0.01"]
    )
    pressure = md(*keys, run_steps=100, output_report_every=2).column("pressure")
    assert (pressure.max() + pressure.min()) / 2 == pytest.approx(1e4, rel=0.02)


@pytest.mark.parametrize("barostat", ["none", "iso"])
@pytest.mark.parametrize(("cells", "cold"), [(4, 0.002), (14, 0.02)])
@too_slow_sanitized
def test_a_sudden_quench_keeps_the_chains_energy(md, barostat, cells, cold):
    hot = ["stage.hot.steps=10", "stage.hot.temperature=1.44"]
    quench = ["stage.cold.steps=60", f"stage.cold.temperature={cold}"]
    keys = {"md_thermostat": "nose-hoover", "md_lattice_cells": cells, "md_barostat": barostat}
    run = md(*hot, *quench, run_steps=70, output_report_every=10, **keys)
    temperature = run.column("temperature")
    assert run.results["valid"]
    assert cold < temperature[-1] < temperature[1] / 1.2


@needs_lammps
def test_a_steep_ramp_from_the_cold_validates_and_follows_lammps(md, tmp_path):
    keys = [f"md.eam_file={COPPER}", "md.thermostat=nose-hoover", "md.temperature=10"]
    md(*keys, md_lattice_cells=3, md_write_data="yes", run_steps=0, out="cold")
    (tmp_path / "cold/final.data").rename(tmp_path / "start.data")
    commands = f"pair_style eam/alloy\npair_coeff * * {COPPER} Cu"
    wanted = lammps(tmp_path, "metal", "", commands, 0.001, "nvt temp 10 3000 0.1", steps=600)
    run = md(*keys, md_temperature_end=3000, **STEPS | {"run_steps": 600})
    assert_follows(run, wanted, 1e-6)


@needs_lammps
def test_a_strained_state_has_the_stress_that_lammps_finds_in_it(md, tmp_path):
    keys = ["md.lattice_cells=4", "md.strain_rate=0.5 0 -0.2", "md.write_data=yes"]
    found = md(*keys, run_steps=40).observables
    style, data = "pair_style lj/cut 2.5", "out/final.data"
    (wanted,) = lammps(tmp_path, "lj", style, "", 0.005, data=data, steps=0)
    assert [found[name] for name in THERMO] == pytest.approx(wanted, rel=1e-10)
