"""Pictures of a box that changes."""

from pathlib import Path

import pytest
from conftest import EXE, ROOT

from miniapp_lab.plot.pictures import Pictures
from miniapp_lab.read.output import Output

from .tools import execute


def figures(name, *keys):
    execute(EXE, ROOT / f"inputs/{name}.ini", "md.lattice_cells=3", "stage.settle.steps=50", *keys)
    output = Output(Path("out", name))
    return output.series, Pictures(output, [], [], None).figures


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
