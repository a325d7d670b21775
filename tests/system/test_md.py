"""Molecular dynamics against published data, theory and plain loops."""

import csv
import subprocess
import sys

import numpy as np
import pytest
from atoms import (
    COPPER,
    Atoms,
    cleri_rosato_energy,
    five_a_line,
    lennard_jones,
    separations,
    shaken_crystal,
)
from conftest import ROOT, too_slow_sanitized

approx = pytest.approx


@pytest.mark.parametrize("number", [1, 2, 3])
def test_nist_configurations(md, reference, tmp_path, number):
    """At cutoff 4, configuration 2 is exactly two cutoffs wide."""
    lines = (reference / f"md/nist_lj_config{number}.txt").read_text().splitlines()
    length = np.array(lines[0].split(), float)
    Atoms(-length / 2, length, np.loadtxt(lines[2:])[:, 1:]).write(tmp_path / "nist.data")
    with open(reference / "md/nist_lj_config_energies.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["config"] == str(number)]
    assert len(rows) == 2
    for row in rows:
        keys = {"md_data_file": "nist.data", "md_cutoff": row["rc"]}
        found = md(**keys).observables
        energy, virial = float(row["U_pair_recomputed"]), float(row["W_pair_recomputed"])
        assert found["potential_energy"] == approx(energy, rel=1e-10)
        assert found["virial"] == approx(virial, rel=1e-10)
        assert found["pressure"] == approx(virial / 3 / length.prod(), rel=1e-10)
    with_tail = md(md_tail_correction="yes", **keys).observables["potential_energy"]
    assert with_tail == approx(energy + float(row["U_tail_recomputed"]), rel=1e-10)


@pytest.mark.parametrize(
    "thermostat", ["langevin", pytest.param("nose-hoover", marks=pytest.mark.long)]
)
@too_slow_sanitized
def test_nist_liquid(md, thermostat):
    """NIST's Monte Carlo at T = 0.85 and density 0.86: U = -6.0305 per atom, p = 1.266."""
    keys = {"md_lattice": "sc", "md_lattice_cells": 8, "md_density": 0.86, "md_cutoff": 3}
    run = md(
        md_temperature=0.85,
        md_thermostat=thermostat,
        md_tail_correction="yes",
        run_steps=24000,
        output_report_every=20,
        env={"OMP_NUM_THREADS": "1"},
        **keys,
    )
    assert run.column("potential_energy")[200:].mean() / 512 == approx(-6.0305, rel=0.003)
    assert run.column("pressure")[200:].mean() == approx(1.266, abs=0.05)
    temperature = run.column("temperature")[200:]
    assert temperature.mean() == approx(0.85, rel=0.01)
    assert temperature.std() == approx(0.85 * np.sqrt(2 / (3 * 512)), rel=0.15)


@pytest.mark.quick
@pytest.mark.parametrize(("precision", "error"), [("double", 1e-11), ("mixed", 2e-4)])
@pytest.mark.parametrize("cells", [(5, 4, 4), (2, 3, 4)], ids=["wide", "narrow"])
def test_steps_follow_a_plain_loop(md, tmp_path, cells, precision, error):
    """Hot, so the list must be rebuilt often to miss no pair."""
    atoms = shaken_crystal(cells, 1.7, speed=4)
    run = md(
        md_data_file=atoms.write(tmp_path / "hot.data"),
        md_precision=precision,
        md_dt=0.004,
        run_steps=30,
        output_snapshot_every=30,
    )
    order = np.argsort(atoms.id)
    start, v = atoms.position[order], atoms.velocity[order]
    x, (_, forces) = start, lennard_jones(start, atoms.length)
    for _ in range(30):
        v = v + 0.002 * forces
        x = x + 0.004 * v
        energy, forces = lennard_jones(x, atoms.length)
        v = v + 0.002 * forces

    end = run.snapshot()
    assert list(end["id"]) == sorted(atoms.id)
    assert end["position"] + end["image"] * atoms.length == approx(x, abs=error)
    assert np.all((end["position"] >= atoms.lo) & (end["position"] < atoms.lo + atoms.length))
    assert end["velocity"] == approx(v, abs=30 * error)
    assert end["potential_energy"].sum() == approx(energy, rel=error)
    assert run.observables["potential_energy"] == approx(energy, rel=error)
    assert run.observables["msd"] == approx(np.var(x - start, axis=0).sum(), rel=error)
    assert 4 < run.observables["list_builds"] < 15


@pytest.mark.quick
@pytest.mark.parametrize(("precision", "error"), [("double", 1e-8), ("mixed", 1e-6)])
def test_eam_follows_its_formula(md, tmp_path, precision, error):
    atoms = shaken_crystal((4, 4, 4), 3.6, speed=0, masses=(63.546,))
    keys = {"md_eam_file": COPPER, "md_precision": precision, "md_dt": 1e-6}
    run = md(
        md_data_file=atoms.write(tmp_path / "cu.data"), run_steps=1, output_snapshot_every=1, **keys
    )
    energy = cleri_rosato_energy(atoms.position, atoms.length)
    assert run.column("potential_energy")[0] == approx(energy, rel=error)

    force = run.snapshot()["velocity"][0] * 63.546 * 1.0364269e-4 / 1e-6
    for axis in range(3):
        nudge = np.zeros_like(atoms.position)
        nudge[np.argmin(atoms.id), axis] = 1e-4
        ahead, behind = (
            cleri_rosato_energy(atoms.position + n, atoms.length) for n in (nudge, -nudge)
        )
        assert force[axis] == approx((behind - ahead) / 2e-4, abs=1e-4)


@pytest.mark.parametrize(("precision", "error"), [("double", 1e-8), ("mixed", 1e-5)])
@pytest.mark.parametrize("strength", [-1, 0.01, 1], ids=["below", "within", "above"])
def test_a_straight_embedding_holds_outside_its_table(md, tmp_path, strength, precision, error):
    """It makes a pair potential of the density, which is a parabola."""
    knots = np.arange(101) * 0.04
    functions = [-0.01 * knots, strength * (4 - knots) ** 2, 0 * knots]
    heading = ["made up", "for", "a test", "1 Cu", "101 0.04 101 0.04 4", "29 63.546 3.615 fcc"]
    lines = [*heading, *map(five_a_line, functions), ""]
    (tmp_path / "straight.alloy").write_text("\n".join(lines))
    keys = {"md_eam_file": "straight.alloy", "md_precision": precision}
    found = md(md_lattice_cells=3, md_temperature=0, run_steps=2, **keys).observables
    count, r = 108 * np.array([12, 6]), 3.615 * np.array([0.5**0.5, 1])
    assert found["potential_energy"] == approx(-0.01 * strength * count @ (4 - r) ** 2, rel=error)
    assert found["virial"] == approx(-0.02 * strength * count @ (r * (4 - r)), rel=error)


def test_shipped_copper_has_the_published_cohesion(md):
    """Cleri and Rosato fitted 3.544 eV per atom, at rest at 3.615 Angstrom."""
    found = md(md_eam_file=COPPER, md_lattice_cells=4, md_temperature=0, run_steps=3).observables
    assert found["potential_energy"] / 256 == approx(-3.544, abs=0.002)
    assert abs(found["pressure"]) < 0.003 * 1.42e6  # of the bulk modulus, in bar
    made = subprocess.check_output([sys.executable, COPPER.with_name("make_copper.py")], text=True)
    assert made == COPPER.read_text()


def test_melt_starts_as_in_lammps(miniapp):
    found = miniapp(ini=ROOT / "inputs/lj_melt.ini", run_steps=0).observables
    assert (found["atoms"], found["temperature"]) == (32000, approx(1.44, rel=1e-13))
    assert found["potential_energy"] / 32000 == approx(-6.77336805323, rel=1e-11)
    assert found["pressure"] == approx(-5.01970725909, rel=1e-11)


@pytest.mark.parametrize(
    ("lattice", "nearest", "count"), [("fcc", 0.5**0.5, 12), ("bcc", 0.75**0.5, 8), ("sc", 1, 6)]
)
def test_lattices(md, lattice, nearest, count):
    start = md(
        md_lattice=lattice,
        md_lattice_constant=1.6,
        md_lattice_cells="3 4 5",
        output_snapshot_every=1,
    ).snapshot()
    i, _, _, r = separations(start["position"], start["box_length"], 1.6 * nearest * 1.01)
    assert set(np.bincount(i)) == {count}
    assert r == approx(1.6 * nearest)


def test_velocities_are_maxwellian_for_each_type(md):
    keys = {"md_lattice_cells": 12, "md_temperature": 2, "output_snapshot_every": 1}
    start = md("type.1.fraction=0.75", "type.2.mass=9", **keys).snapshot()
    assert list(np.bincount(start["type"])) == [0, 5184, 1728]
    heavy = start["type"] == 2
    assert heavy[:3456].mean() == approx(0.25, abs=0.02)
    mass = np.where(heavy, 9.0, 1.0)[:, None]
    assert np.sum(mass * start["velocity"], axis=0) == approx(0, abs=1e-10)
    for chosen in (heavy, ~heavy):
        normal = (start["velocity"] * np.sqrt(mass / 2))[chosen]
        assert np.cov(normal.T) == approx(np.eye(3), abs=0.1)
        assert np.mean(normal**4) == approx(3, abs=0.4)
    other = md("type.1.fraction=0.75", "type.2.mass=9", run_seed=2, **keys).snapshot()
    assert abs(np.corrcoef(other["velocity"][:, 0], start["velocity"][:, 0])[0, 1]) < 0.05


def test_langevin_gas_forgets_its_velocity_at_the_damping_rate(md):
    keys = {"md_epsilon": 0, "md_lattice_cells": 10, "md_density": 0.05, "md_mass": 4}
    run = md(
        md_thermostat="langevin", md_damping=0.2, run_steps=40, output_snapshot_every=40, **keys
    )
    before, after = (run.snapshot(step)["velocity"] for step in (0, 40))
    assert np.sum(before * after) / np.sum(before**2) == approx(np.exp(-1), abs=0.03)
    assert run.observables["temperature"] == approx(1.44, rel=0.04)


def test_energy_error_is_of_second_order(md):
    def drift(dt):
        keys = {
            "md_lattice_cells": 4,
            "md_cutoff": 3.2,
            "md_shift": "yes",
            "output_report_every": 1,
        }
        energy = md(md_dt=dt, run_end_time=0.1, run_steps=1000, **keys).column("total_energy")
        assert len(energy) == round(0.1 / dt) + 1
        return np.ptp(energy)

    assert drift(0.004) / drift(0.002) == approx(4, rel=0.1)


def test_radial_distribution_counts_the_pairs(md, tmp_path):
    atoms = shaken_crystal((4, 4, 4), 1.7, speed=2, masses=(1.0, 2.0))
    keys = {"md_rdf_every": 10, "md_rdf_start": 15, "md_rdf_bins": 25, "output_snapshot_every": 10}
    run = md(md_data_file=atoms.write(tmp_path / "mix.data"), run_steps=35, ranks=2, **keys)
    table = np.genfromtxt(run.folder / "rdf.csv", delimiter=",", names=True)
    edges = np.linspace(0, 2.5, 26)
    ideal = 4 / 3 * np.pi * np.diff(edges**3) / atoms.length.prod()
    assert table["r"] == approx(edges[1:] - 0.05)
    for column, first, second in [("g", (1, 2), (1, 2)), ("g_1_2", 1, 2), ("g_2_2", 2, 2)]:
        counts = 0
        for frame in (run.snapshot(20), run.snapshot(30)):
            a, b = np.isin(frame["type"], first), np.isin(frame["type"], second)
            i, j, _, r = separations(frame["position"], atoms.length, 2.5)
            counts += np.histogram(r[a[i] & b[j]], edges)[0] / 2
        assert table[column] == approx(counts / ideal / (a.sum() * b.sum() - (a & b).sum()))


@pytest.mark.parametrize("name", ["eam_copper", "kob_andersen"])
def test_shipped_inputs_run(miniapp, name):
    run = miniapp(ini=ROOT / f"inputs/{name}.ini", run_steps=20, md_lattice_cells=5)
    assert run.results["checks"]["energy_drift"]["value"] < 0.002


@pytest.mark.quick
@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("gap", "keys", "said"),
    [
        (0, {}, '"not_finite" failed at step 0'),
        (0, {"md_precision": "mixed"}, '"not_finite" failed at step 0'),
        (0.05, {}, "In step 1, atom"),
        (
            0.05,
            {"md_rebuild_every": 20, "md_thermostat": "nose-hoover", "md_temperature": 1},
            "In step 1, atom",
        ),
    ],
)
def test_overlapping_atoms_are_named(md, tmp_path, ranks, gap, keys, said):
    atoms = shaken_crystal((6, 4, 4), 1.7, speed=1)
    atoms.position[200] = atoms.position[100] + [gap, 0, 0]
    path = atoms.write(tmp_path / "overlap.data")
    run = md(md_data_file=path, run_steps=10**6, ranks=ranks, code=3, **keys)
    assert said in run.message
    assert f"atom {min(atoms.id[[100, 200]])}" in run.message
    assert run.results["valid"] is False
    assert run.results["step"] <= 20


@pytest.mark.parametrize("keys", [{}, {"md_thermostat": "langevin"}, {"md_eam_file": COPPER}])
def test_too_large_a_step_fails(md, keys):
    run = md(md_lattice_cells=4, md_dt=0.1, run_steps=1000, checkpoint_every=500, code=3, **keys)
    assert "dt is too large" in run.message
    assert not run.steps_of("checkpoint")


def test_missed_pairs_show_in_the_energy(md):
    run = md(
        md_lattice_cells=5,
        md_rebuild_every=100,
        md_skin=0,
        md_temperature=3,
        run_steps=200,
        code=3,
    )
    assert not run.results["checks"]["energy_drift"]["passed"]
    assert "atom" in run.message


def test_a_heap_of_atoms_is_refused(md, tmp_path):
    Atoms(np.zeros(3), np.full(3, 40.0), np.ones((8300, 3))).write(tmp_path / "heap.data")
    assert "more than 8192 neighbours" in md(md_data_file="heap.data", code=3).message
