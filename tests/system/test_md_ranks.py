"""Molecular dynamics gives the same bits on any ranks, and across restarts."""

import itertools
import shutil

import numpy as np
import pytest
from atoms import COPPER, Atoms, displacements, shaken_crystal
from conftest import ROOT, needs_gpu, too_slow_sanitized

# Hot, so that atoms change ranks, and long enough in z for two ranks to have an interior.
POTENTIALS = {
    "lj": ["md.lattice_cells=4 4 11", "md.temperature=4", "md.dt=0.004", "type.2.sigma=0.9"],
    "eam": [
        f"md.eam_file={COPPER}",
        "md.lattice_cells=4 4 6",
        "md.temperature=5000",
        "md.dt=0.004",
        "md.skin=0.5",
    ],
}
CASES = [
    pytest.param(
        *case,
        marks=[pytest.mark.quick]
        * (case in [("lj", "none", "mixed"), ("eam", "nose-hoover", "double")]),
    )
    for case in itertools.product(
        POTENTIALS, ["none", "langevin", "nose-hoover"], ["double", "mixed"]
    )
]


def outcome(run):
    return run.digest, run.observables, run.results["checks"], (run.folder / "rdf.csv").read_text()


@pytest.mark.parametrize(("potential", "thermostat", "precision"), CASES)
@pytest.mark.sweep
def test_a_relay_of_restarts_on_other_ranks(md, potential, thermostat, precision):
    keys = [
        *POTENTIALS[potential],
        f"md.thermostat={thermostat}",
        f"md.precision={precision}",
        "md.rdf_every=9",
    ]
    unbroken = md(*keys, run_steps=40, out="unbroken")
    assert unbroken.observables["list_builds"] > 5
    legs = [
        (3, 9, {"parallel_overlap": "no"}),
        (2, 17, {"parallel_gpu_aware": "no", "output_report_every": 1}),
        (8, 26, {"parallel_decomposition": "2 2 2"}),
        (1, 27, {"env": {"OMP_NUM_THREADS": "3"}}),
        (4, 40, {"parallel_gpu_aware": "no"}),
    ]
    for ranks, last, leg in legs:
        run = md(
            *keys, "--restart", "auto", ranks=ranks, run_steps=last, checkpoint_every=99, **leg
        )
    assert run.results["first_step"] == 27
    assert outcome(run) == outcome(unbroken)


@pytest.mark.parametrize("interval", [0, 7])
def test_unbroken_runs_on_any_ranks(md, tmp_path, interval):
    path = shaken_crystal((6, 7, 6), 1.7, speed=3, masses=(1.0, 3.0)).write(tmp_path / "a.data")
    keys = {"md_data_file": path, "md_rebuild_every": interval, "run_steps": 30}
    wanted = outcome(md(**keys))
    for ranks, aware in [(2, "auto"), (3, "no"), (4, "auto"), (8, "no")]:
        assert outcome(md(ranks=ranks, parallel_gpu_aware=aware, **keys)) == wanted


@needs_gpu
@pytest.mark.quick
@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_a_thread_for_each_atom_sums_the_kinetic_energy_as_teams_do(md, precision):
    """One rank has too many atoms for teams, and each of four has not."""
    keys = {"md_lattice_cells": 31, "md_thermostat": "nose-hoover", "md_precision": precision}
    assert md(run_steps=12, **keys).digest == md(ranks=4, run_steps=12, **keys).digest


def test_restart_at_every_step_between_fixed_rebuilds(md):
    keys = {"md_lattice_cells": 4, "md_rebuild_every": 3, "md_temperature": 4, "run_steps": 8}
    unbroken = md(checkpoint_every=1, checkpoint_keep=9, out="unbroken", **keys)
    for step in range(2, 7):
        resumed = md("--restart", unbroken.path_of("checkpoint", step), "--overwrite", **keys)
        assert (resumed.results["first_step"], outcome(resumed)) == (step, outcome(unbroken))


@pytest.mark.quick
def test_a_droplet_flies_through_empty_ranks(md, tmp_path):
    droplet = shaken_crystal((2, 2, 2), 1.6, speed=0.1)
    droplet.length = np.array([12.0, 30, 1000])
    droplet.velocity += [0, 40, 0]
    keys = {"md_data_file": droplet.write(tmp_path / "droplet.data"), "run_steps": 160}
    run = md(ranks=4, parallel_decomposition="1 4 1", output_snapshot_every=160, **keys)
    moved = displacements(run)
    assert moved.mean(axis=0) == pytest.approx(0.8 * droplet.velocity.mean(axis=0), abs=1e-10)
    assert np.abs(moved - [0, 32, 0]).max() < 0.3
    assert run.observables["msd"] == pytest.approx(np.var(moved, axis=0).sum(), abs=1e-10)
    assert outcome(run) == outcome(md(**keys))


def test_one_atom_in_a_vast_box(md, tmp_path):
    Atoms(np.zeros(3), np.full(3, 1e6), np.ones((1, 3)), np.full((1, 3), -10.0)).write(
        tmp_path / "one.data"
    )
    run = md(md_data_file="one.data", run_steps=100, ranks=2, output_snapshot_every=100)
    assert displacements(run) == pytest.approx(np.full((1, 3), -5))
    assert run.observables["msd"] == pytest.approx(0, abs=1e-12)


def test_too_thin_a_decomposition_names_the_most_ranks(md):
    refused = md("--dry-run", "--ranks", 12, md_lattice_cells=4, code=2)
    assert "cutoff and the skin" in refused.message
    assert "auto with 8 ranks" in refused.message
    assert "sound" in md("--dry-run", "--ranks", 8, md_lattice_cells=4).stdout


def test_weak_scaling_repeats_a_lattice_and_keeps_its_size(md):
    keys = {"md_lattice_cells": 4, "run_scaling": "weak", "checkpoint_every": 99}
    assert md(ranks=4, run_steps=5, **keys).results["size"] == [4, 8, 8]
    resumed = md("--restart", "auto", run_steps=10, **keys)
    assert resumed.digest == md(md_lattice_cells="4 8 8", run_steps=10, out="strong").digest


def test_weak_scaling_repeats_a_data_file(md, tmp_path):
    path = shaken_crystal((4, 4, 4), 1.7, speed=2).write(tmp_path / "a.data")
    keys = {
        "md_data_file": path,
        "run_steps": 10,
        "md_tail_correction": "yes",
        "output_snapshot_every": 10,
    }
    one, three = md(**keys).observables, md(ranks=3, run_scaling="weak", **keys)
    assert len(set(three.snapshot()["id"])) == 3 * 256
    for name, copies in [("atoms", 3), ("total_energy", 3), ("pressure", 1), ("msd", 1)]:
        assert three.observables[name] == pytest.approx(copies * one[name], rel=1e-10)


def test_a_restart_may_change_the_physics_but_not_the_atoms(md):
    keys = {"md_lattice_cells": 4, "checkpoint_every": 99}
    md("type.2.mass=2", md_thermostat="langevin", run_steps=10, **keys)
    changes = {"md_dt": 0.002, "md_cutoff": 2.9, "md_precision": "mixed", "run_steps": 20}
    run = md("type.2.mass=3", "md.thermostat=none", "--restart", "auto", **changes, **keys)
    assert run.results["time"] == pytest.approx(0.07)
    assert run.results["checks"]["energy_drift"]["value"] < 1e-3
    assert "[type.2] mass was 2" in run.stderr
    assert "128 + 128 atoms" in md("type.3.mass=1", "--restart", "auto", code=2, **keys).message
    assert (
        "density" in md("type.2.mass=3", "--restart", "auto", md_density=1, code=2, **keys).message
    )


def test_a_restart_needs_no_data_file(md, tmp_path):
    atoms = shaken_crystal((4, 4, 4), 1.7, speed=2, masses=(1.0, 2.0))
    path = atoms.write(tmp_path / "a.data", "\nPair Coeffs\n\n1 1 1\n2 0.5 0.9")
    wanted = md(md_data_file=path, run_steps=12, out="unbroken").digest
    md(md_data_file=path, run_steps=5, checkpoint_every=5)
    other = shaken_crystal((4, 4, 5), 1.7, speed=2).write(tmp_path / "b.data")
    assert "320 atoms" in md("--restart", "auto", md_data_file=other, code=2).message
    path.unlink()
    assert md("--restart", "auto", md_data_file=path, run_steps=12).digest == wanted


def test_the_first_format_still_opens(miniapp, tmp_path):
    """The values are those of the unbroken run which wrote the checkpoint."""
    saved = shutil.copy(ROOT / "tests/data/md-format1.h5", tmp_path)
    run = miniapp("--restart", saved, ini=ROOT / "tests/data/md-format1.ini")
    assert (run.results["first_step"], run.results["step"]) == (13, 30)
    assert run.observables["total_energy"] == pytest.approx(-53.588859624064, rel=1e-11)
    assert run.observables["msd"] == pytest.approx(0.079835419090007, rel=1e-11)


@pytest.mark.long
def test_more_atoms_than_one_batch_of_input_and_output(md):
    keys = {"md_lattice_cells": 72, "md_rdf_every": 0}
    wanted = md(run_steps=12, out="unbroken", **keys)
    md(ranks=2, run_steps=7, checkpoint_every=7, md_write_data="yes", **keys)
    copied = md(md_data_file="out/final.data", ranks=2, run_steps=5, out="copy").observables
    assert copied["total_energy"] == pytest.approx(wanted.observables["total_energy"], rel=1e-11)
    assert md("--restart", "auto", run_steps=12, **keys).digest == wanted.digest


@pytest.mark.long
@needs_gpu
def test_64_million_atoms_in_700_bytes_each(miniapp):
    run = miniapp(ini=ROOT / "inputs/bench/lj_4m.ini", md_lattice_cells=252, run_steps=100)
    assert run.column("potential_energy")[0] / (4 * 252**3) == pytest.approx(-6.77336805323)
    assert run.observables["temperature"] == pytest.approx(0.759, abs=0.003)
    assert run.results["memory"]["peak_device_bytes"] < 700 * 4 * 252**3


@pytest.mark.parametrize("axis", [0, pytest.param(2, marks=pytest.mark.quick)])
def test_the_cuts_follow_a_slab_in_vacuum(md, tmp_path, axis):
    slab = shaken_crystal([20 if along == axis else 5 for along in range(3)], 1.56, speed=1)
    slab.length[axis] *= 3
    keys = {"md_data_file": slab.write(tmp_path / "slab.data"), "run_steps": 40}
    fixed, moved = (md(ranks=4, md_balance=choice, **keys) for choice in ("no", "yes"))
    assert fixed.results["imbalance"] > 2.5
    assert moved.results["imbalance"] < 1.15
    assert fixed.digest == moved.digest == md(**keys).digest


@too_slow_sanitized
def test_a_cube_is_shared_evenly(shipped):
    assert shipped("bench/lj_256k", ranks=4, run_steps=21).results["imbalance"] < 1.05
