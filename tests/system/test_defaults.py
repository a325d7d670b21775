"""Plain inputs get the right answer from the defaults, or a message that names the cause."""

import math

import numpy as np
import pytest
from atoms import displacements, shaken_crystal
from conftest import too_slow_sanitized

approx = pytest.approx
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


@pytest.fixture
def heat(miniapp, tmp_path):
    """As `miniapp`, with no number of steps, and from `field` if that is given."""
    (tmp_path / "heat.ini").write_text("[run]\nworkload = heat\n")

    def run(field=None, **keys):
        if field is not None:
            np.savetxt(tmp_path / "field.dat", field, header="{} {}".format(*field.shape))
            keys["heat_file"] = "field.dat"
        return miniapp(ini="heat.ini", env=ONE_THREAD, **keys)

    return run


@pytest.mark.parametrize("end", [{"run_end_time": 0.002}, {"run_steps": 80}])
def test_a_hot_spot_becomes_a_gaussian(heat, end):
    """At the stability limit it would become a checkerboard with twice the peak."""
    spot = np.zeros((20, 20))
    spot[10, 10] = 400
    run = heat(spot, output_snapshot_every=1000, **end)
    assert run.results["time"] == approx(0.002)

    variance = 2 * 0.5 * 0.002 / 0.01**2  # in cells
    wave = np.exp(-((np.arange(20) - 10) ** 2) / (2 * variance))
    gaussian = 400 / (2 * math.pi * variance) * np.outer(wave, wave)
    assert run.observables["max_temperature"] == approx(3.183, rel=0.005)
    assert run.field()[7:14, 7:14] == approx(gaussian[7:14, 7:14], rel=0.01)


def test_an_end_time_below_the_stability_limit_is_met(heat):
    keys = {"heat_cells": "10 10", "heat_spacing": 0.05, "heat_diffusivity": 1e-7}
    run = heat(heat_initial="sine", run_end_time=600, **keys)
    assert run.results["time"] == approx(600, rel=0.01)
    assert run.observables["max_temperature"] == approx(0.976, abs=2e-4)


def test_a_restart_with_a_later_end_keeps_the_default_dt(miniapp, tmp_path):
    (tmp_path / "slow.ini").write_text("[heat]\ncells = 10 10\ndiffusivity = 1e-9\n")
    miniapp(ini="slow.ini", run_end_time=600, checkpoint_every=1000)
    longer = miniapp("--restart", "auto", ini="slow.ini", run_end_time=1200)
    assert (longer.results["first_step"], longer.results["step"]) == (100, 200)
    assert longer.digest == miniapp(ini="slow.ini", run_end_time=1200, heat_dt=6, out="b").digest


ROOM = {"heat_spacing": 0.001, "heat_diffusivity": 1e-4, "output_report_every": 0}


@too_slow_sanitized
def test_a_weak_source_warms_a_room_or_the_precision_is_blamed(heat):
    room, keys = np.full((8, 8), 293.15), {"heat_boundary": "insulated", "heat_source": 0.005}
    run = heat(room, run_end_time=600, **ROOM, **keys)
    assert run.observables["mean_temperature"] == approx(296.15, abs=1e-6)
    lost = heat(room, run_end_time=600, heat_precision="single", code=3, out="b", **ROOM, **keys)
    assert '"precision" failed' in lost.message
    assert "precision = double" in lost.message


def test_a_source_that_is_lost_between_fixed_faces_fails_too(heat):
    keys = {"heat_precision": "single", "run_steps": 20000, **ROOM}
    run = heat(np.full((60, 60), 293.15), heat_source=0.005, code=3, **keys)
    assert "precision = double" in run.message


def test_single_precision_keeps_a_source_that_it_can_resolve(heat):
    keys = {"heat_boundary": "insulated", "heat_precision": "single", **ROOM}
    run = heat(np.full((8, 8), 293.15), heat_source=5, run_end_time=2, **keys)
    assert run.observables["mean_temperature"] == approx(303.15, abs=0.05)


def test_a_step_too_short_for_single_precision_is_refused(heat):
    run = heat(heat_cells="8 8", heat_precision="single", heat_dt=1e-11, code=2)
    assert "precision = single" in run.message
    assert "Use double" in run.message


@too_slow_sanitized
def test_a_crystal_under_langevin_does_not_diffuse(md):
    """LAMMPS gives 0.0048 with `compute msd com yes`."""
    keys = {"md_lattice_cells": 3, "md_density": 1, "md_temperature": 0.25, "md_damping": 2}
    keys |= {"run_steps": 12000, "output_report_every": 100, "output_snapshot_every": 12000}
    run = md(md_thermostat="langevin", env=ONE_THREAD, **keys)
    for half in np.split(run.column("msd")[21:], 2):
        assert half.mean() == approx(0.0048, rel=0.1)
    assert np.sum(displacements(run).mean(axis=0) ** 2) > 0.1, "the whole has wandered off"


def test_msd_of_a_mixture_is_seen_from_its_centre_of_mass(md, tmp_path):
    atoms = shaken_crystal((3, 3, 3), 1.7, speed=2, masses=(1.0, 9.0))
    atoms.velocity += [3, 0, -1]
    path = atoms.write(tmp_path / "a.data")
    run = md(md_data_file=path, run_steps=40, output_snapshot_every=40)
    moved, mass = displacements(run), np.array(atoms.masses)[run.snapshot()["type"] - 1]
    moved -= np.average(moved, axis=0, weights=mass)
    assert run.observables["msd"] == approx(np.sum(moved**2) / len(moved), rel=1e-10)


@too_slow_sanitized
def test_few_atoms_under_langevin_have_the_set_temperature(md):
    """Counting the motion of the whole would give 32 / 31. The mean scatters by 0.003."""
    keys = {"md_lattice_cells": 2, "md_density": 0.05, "md_damping": 0.05, "md_temperature": 1}
    run = md(
        md_thermostat="langevin", run_steps=40000, output_report_every=10, env=ONE_THREAD, **keys
    )
    assert run.column("temperature").mean() == approx(1, abs=0.01)


def test_too_sharp_a_quench_names_the_damping(md):
    start = {"md_lattice_cells": 3, "md_lattice_constant": 1.68, "md_temperature": 2}
    hot = md(md_write_data="yes", out="hot", **start).folder / "final.data"
    keys = {"md_data_file": hot, "md_thermostat": "nose-hoover", "md_temperature": 0.1}
    keys |= {"run_steps": 2000, "env": ONE_THREAD}
    sharp = md(md_damping=0.02, md_energy_tolerance=1e-3, code=3, **keys)
    assert "damping is 4 dt" in sharp.message
    gentle = md(md_damping=0.1, out="gentle", **keys)
    assert gentle.column("temperature")[5:].mean() == approx(0.1, rel=0.1)
