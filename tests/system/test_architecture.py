"""Calls go down the layers, never up (docs/code.md)."""

import re

import pytest
from conftest import ROOT

LAYERS = ["run", "workloads", "particles", "grid", "io", "parallel", "base"]


def includes(folder):
    files = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".hip")]
    assert files
    return {
        name for path in files for name in re.findall(r'#include ["<](.*)[">]', path.read_text())
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_layer_includes_only_what_is_below_it(layer):
    names = includes(f"src/{layer}")
    forbidden = [*LAYERS[: LAYERS.index(layer)], "hip", "cpu"]
    assert not [name for name in names if name.split("/")[0] in forbidden]
    assert ("hdf5.h" in names) == (layer == "io")
    assert ("mpi.h" in names) == (layer == "parallel")


def test_kernels_know_nothing_of_the_host_code():
    forbidden = [*LAYERS, "mpi.h", "hdf5.h"]
    assert not [name for name in includes("kernels") if name.split("/")[0] in forbidden]
