"""--probe, and the bytes and operations that each run reports."""

import json
import math
import re

import pytest
from conftest import BACKEND

OF_THE_DEVICE = [
    "copy_gb_per_s",
    "fp64_gflop_per_s",
    "fp32_gflop_per_s",
    "host_to_device_gb_per_s",
    "device_to_host_gb_per_s",
]


@pytest.mark.parametrize("ranks", [1, pytest.param(3, marks=pytest.mark.quick)])
def test_table_and_json_give_the_same_figures_for_every_rank(miniapp, tmp_path, ranks):
    direct = ranks > 1 and miniapp(ranks=2, run_steps=0).results["transport"] == "gpu-aware"
    links = ["staged", "gpu_aware"][: (ranks > 1) + direct]
    run = miniapp("--probe", ini=None, out=None, ranks=ranks)
    probe = json.loads((tmp_path / "out/probe/probe.json").read_text())
    assert (probe["format_version"], probe["backend"]) == (1, BACKEND)
    assert [entry["rank"] for entry in probe["ranks"]] == list(range(ranks))

    rows = re.findall(r"^ +\d (.*)", run.stdout, re.MULTILINE)
    for row, entry in zip(rows, probe["ranks"], strict=True):
        assert list(entry["links"]) == links
        figures = {name: entry[name] for name in OF_THE_DEVICE}
        for name, link in entry["links"].items():
            figures[f"{name}.latency_s"] = 1e6 * link["latency_s"]
            figures[f"{name}.gb_per_s"] = link["gb_per_s"]
        assert all(0 < figure < math.inf for figure in figures.values())
        cells = [
            f"{value:.1f}" + "*" * (key in entry["outliers"]) for key, value in figures.items()
        ]
        assert row.split()[:9] == cells + ["-"] * (9 - len(cells))
        assert row.endswith(entry["device"])

    assert {"peer", "mpi"} <= set(probe["transports"]) or ranks == 1 or BACKEND == "amd"
    for transport in probe["transports"].values():
        pairs = transport["pairs"]
        assert sorted(pair["ranks"] for pair in pairs) == [[0, 1], [0, 2], [1, 2]]
        assert min(transport["global_sum_s"], *transport["together_gb_per_s"]) > 0
        latency = sorted(pair["latency_s"] for pair in pairs)[0]
        assert transport["within_node"]["latency_s"] == latency
        for pair in pairs:
            assert ("latency_s" in pair["outliers"]) == (pair["latency_s"] > 2 * latency)

    for name in OF_THE_DEVICE:
        median = sorted(entry[name] for entry in probe["ranks"])[ranks // 2]
        for entry in probe["ranks"]:
            assert (name in entry["outliers"]) == (entry[name] < 0.9 * median)


@pytest.mark.parametrize(
    ("argument", "code", "said"),
    [
        ("case.ini", 2, "takes no input file"),
        ("heat.cells=4 4", 2, "does not go with --probe"),
        ("output.directory=case.ini/below", 1, "case.ini"),
    ],
)
def test_bad_usage(miniapp, argument, code, said):
    assert said in miniapp("--probe", argument, ini=None, out=None, code=code).message


@pytest.mark.parametrize(
    ("name", "overrides", "traffic", "flops", "precision"),
    [
        ("heat2d", ["heat.cells=50 20", "heat.steps_per_pass=4"], 4000, 8000, "double"),
        ("pipeline", ["pipeline.cells=51 21"], 8000, 2000, "double"),
        ("sgemm", ["sgemm.size=10"], 1600, 1900, "single"),
    ],
)
def test_achieved_rates_follow_the_models(shipped, name, overrides, traffic, flops, precision):
    run = shipped(name, *overrides, run_steps=8)
    achieved, seconds = run.results["achieved"], run.results["timers"]["loop"]["max"] / 8
    assert achieved == {
        "bytes_per_step": traffic,
        "flops_per_step": flops,
        "gb_per_s": pytest.approx(1e-9 * traffic / seconds),
        "gflop_per_s": pytest.approx(1e-9 * flops / seconds),
        "precision": precision,
    }
    line = "Achieved: {gb_per_s:.1f} GB/s and {gflop_per_s:.1f} GFlop/s in {precision} precision"
    assert line.format(**achieved) in run.stdout


def test_model_of_the_lennard_jones_melt_is_near_a_count_of_its_lattice(md):
    """In the fcc lattice of density 0.8442, an atom has 78 others within 2.8 and 54 within 2.5."""
    keys = {"md_density": 0.8442, "md_cutoff": 2.5, "md_skin": 0.3, "md_precision": "mixed"}
    achieved = md(md_lattice_cells=5, **keys).results["achieved"]
    assert achieved["bytes_per_step"] == pytest.approx(500 * (78 * 4 + 96), rel=0.02)
    assert achieved["flops_per_step"] == pytest.approx(500 * (78 * 8 + 54 * 13), rel=0.02)
    assert (achieved["precision"], achieved["gb_per_s"]) == ("single", 0)
