"""VTK finds the right values at the right coordinates, in boxes that are not cubes."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from .tools import execute, reader, require


@pytest.fixture(scope="module")
def vtk_python():
    python = reader("python") if "MINIAPP_READERS" in os.environ else sys.executable
    found = subprocess.run([python, "-c", "import vtkmodules.vtkIOXdmf2"], capture_output=True)
    require(found.returncode == 0, "VTK with its XDMF reader")
    return python


@pytest.fixture
def through_vtk(vtk_python, tmp_path):
    def read(run):
        script = Path(__file__).with_name("read_with_vtk.py")
        execute(vtk_python, script, run.folder / "snapshots.xdmf", tmp_path / "seen.npz")
        with np.load(tmp_path / "seen.npz") as seen:
            return dict(seen)

    return read


@pytest.mark.parametrize("cells", [(7, 5), (7, 5, 4)])
def test_heat(miniapp, tmp_path, through_vtk, cells):
    """A field that is linear in x, y and z, and that a negligible diffusivity leaves as it is."""
    spacing, slope = np.array([0.1, 0.3, 0.7])[: len(cells)], np.array([1, 10, 100])[: len(cells)]
    centres = (np.indices(cells).T + 0.5) * spacing
    with h5py.File(tmp_path / "field.h5", "w") as file:
        file["temperature"] = centres @ slope
    run = miniapp(
        ranks=2,
        heat_file="field.h5",
        heat_spacing=" ".join(map(str, spacing)),
        heat_boundary="insulated",
        heat_diffusivity=1e-20,
        heat_dt=0.5,
        run_steps=2,
        output_snapshot_every=1,
    )
    seen = through_vtk(run)
    assert list(seen["times"]) == [0, 0.5, 1]
    points = seen["points"][:, : len(cells)]
    np.testing.assert_allclose(points, centres.reshape(-1, len(cells)), rtol=1e-6)
    np.testing.assert_allclose(seen["temperature"], points @ slope, rtol=1e-6)


def test_md(md, through_vtk):
    cells = {"md_lattice": "sc", "md_lattice_cells": "4 5 7", "md_lattice_constant": 1.25}
    run = md(ranks=2, output_snapshot_every=1, **cells)
    seen = through_vtk(run)
    sites = np.round((seen["points"] - seen["points"].min(axis=0)) / 1.25, 9)
    assert sorted(map(tuple, sites)) == list(itertools.product(range(4), range(5), range(7)))
    assert 0.5 * np.sum(seen["velocity"] ** 2) == pytest.approx(run.observables["kinetic_energy"])
    assert_same_as_the_file(seen, run)


@pytest.mark.parametrize(
    ("tank", "water"), [("0.9 0.7", "0.4 0.3"), ("0.9 0.5 0.7", "0.4 0.5 0.3")]
)
def test_sph(miniapp, tmp_path, through_vtk, tank, water):
    """The fluid starts on the centres of a lattice, under the weight of what lies above."""
    text = "[run]\nworkload = sph\nsteps = 0\n[sph]\nspacing = 0.1\n"
    (tmp_path / "sph.ini").write_text(f"{text}[tank]\nmax = {tank}\n[fluid.a]\nmax = {water}\n")
    run = miniapp(ini="sph.ini", ranks=2, output_snapshot_every=1)
    seen = through_vtk(run)
    fluid, sites = seen["kind"] == 0, [round(10 * float(length)) for length in water.split()]
    points = seen["points"][fluid, : len(sites)]
    found = sorted(map(tuple, np.round(10 * points - 0.5, 9)))
    assert found == list(itertools.product(*map(range, sites)))
    np.testing.assert_allclose(seen["pressure"][fluid], 9810 * (0.3 - points[:, -1]), rtol=0.01)
    assert set(seen["rank"]) == {0, 1}
    assert_same_as_the_file(seen, run)


def assert_same_as_the_file(seen, run):
    snapshot = run.snapshot()
    seen["position"] = seen.pop("points")
    assert seen.pop("times")[-1] == snapshot["time"]
    for name, values in seen.items():
        np.testing.assert_array_equal(values, snapshot[name])
