"""The manual's recipe for MDAnalysis, run as it stands there."""

import re

import h5py
import numpy as np
import pytest
from conftest import ROOT

analysis = pytest.importorskip("MDAnalysis")
pytestmark = pytest.mark.filterwarnings("ignore")

MIXTURE = ["type.2.fraction=0.25", "type.2.mass=3", "md.lattice_cells=3", "md.temperature=4"]
KEYS = {"output_snapshot_every": 10, "output_report_every": 10, "out": "out/lj_melt"}


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    def follow():
        monkeypatch.chdir(tmp_path)
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/md.md").read_text(), re.DOTALL)
        (code,) = [block for block in blocks if "MDAnalysis" in block]
        exec(code, names := {})
        return names["universe"], names["msd"]

    return follow


def assert_is_the_run(universe, msd, run):
    trajectory, types = universe.trajectory, run.snapshot()["type"]
    times = 0.05 * np.arange(len(run.series()))
    assert [frame.time for frame in trajectory] == pytest.approx(times)
    assert [trajectory.time for _ in trajectory] == pytest.approx(times)
    assert (trajectory.dt, trajectory.totaltime) == pytest.approx((0.05, times[-1]))
    assert list(universe.select_atoms("type 2").indices) == list(np.flatnonzero(types == 2))
    assert list(universe.atoms.masses) == [{1: 1, 2: 3}[each] for each in types]

    assert run.snapshot()["image"].any()
    positions = np.array([frame.positions.copy() for frame in trajectory])
    from_start = ((positions - positions[0]) ** 2).sum(axis=2).mean(axis=1)
    assert from_start == pytest.approx(run.column("msd"), rel=1e-4)
    assert msd[-1] == pytest.approx(run.observables["msd"], rel=1e-4)


@pytest.mark.parametrize("every", [0, 10, 20])
def test_the_recipe_gives_times_types_masses_and_our_msd(md, recipe, every):
    run = md(*MIXTURE, run_steps=40, checkpoint_every=every, **KEYS)
    assert_is_the_run(*recipe(), run)
    parts = sorted(map(str, run.folder.glob("*.h5md")))
    plain = analysis.Universe(parts[0], *parts).trajectory
    assert [plain.time for _ in plain] == pytest.approx(run.column("time"))


def test_the_recipe_takes_earlier_parts_that_lack_masses_and_the_interval(md, recipe):
    first = md(*MIXTURE, run_steps=20, checkpoint_every=20, **KEYS)
    with h5py.File(first.folder / "trajectory-000000020.h5md", "r+") as file:
        del file["observables"], file["particles/trajectory/mass"]
    run = md(*MIXTURE, "--restart", "auto", run_steps=40, **KEYS)
    assert_is_the_run(*recipe(), run)
