"""Pictures of a box that changes."""

from pathlib import Path

import numpy as np
import pytest
from conftest import EXE, ROOT

from miniapp_lab.plot.pictures import Pictures
from miniapp_lab.read.output import Output

from .tools import execute


def figures(name, *keys):
    execute(EXE, ROOT / f"inputs/{name}.ini", "md.lattice_cells=3", "stage.settle.steps=50", *keys)
    output = Output(Path("out", name))
    return output.series, Pictures(output, [], [], max(output.snapshots, default=None)).figures


@pytest.mark.usefixtures("lab")
def test_the_strain_counts_from_the_stage_that_pulls():
    series, drawn = figures("copper_tension", "stage.pull.steps=100")
    strain, stress = drawn["stress"].axes[0].lines[0].get_data()
    assert strain == pytest.approx([0, 0.001, 0.002, 0.003, 0.004])
    assert stress == pytest.approx(-series["pressure_xx"][2:] / 1e4)
    assert "volume" not in drawn


@pytest.mark.usefixtures("lab")
def test_the_volume_is_drawn_against_the_temperature():
    series, drawn = figures("copper_expansion", "stage.heat.steps=100")
    temperature, volume = drawn["volume"].axes[0].collections[0].get_offsets().T
    assert list(temperature) == list(series["temperature"])
    assert list(volume) == list(series["volume"] / 108)
    assert "stage settle" in drawn["rdf"].axes[0].get_legend_handles_labels()[1]


@pytest.mark.usefixtures("lab")
def test_a_run_that_ended_before_the_pull_has_no_strain():
    assert "stress" not in figures("copper_tension", "run.steps=25")[1]


@pytest.mark.usefixtures("lab")
def test_atoms_are_drawn_in_the_box_of_their_step():
    pull = ["stage.pull.steps=100", "stage.pull.strain_rate=0.75 0 0", "output.snapshot_every=150"]
    axes = figures("copper_tension", *pull)[1]["particles-speed"].axes[0]
    series = Output(Path("out/copper_tension")).series
    assert axes.get_xlabel().startswith(f"{series['box_x'][-1]:.3g} × {series['box_y'][-1]:.3g}")
    across = axes.collections[-1].get_offsets()[:, 0]
    assert np.clip(across, *axes.get_xlim()).tolist() == across.tolist()
