"""compare, on made-up timings."""

import json
from pathlib import Path

import pytest
from conftest import ROOT

from .made_up import bench_exe, made_up_results, made_up_study
from .simulated import saved
from .tools import HERE, Page, results_in, rows_of


def run_of(compute=4, halo=1, **fields):
    return made_up_results([1, 2], [512, 512], compute, halo, **fields)


@pytest.mark.parametrize(
    ("halos", "options", "code", "said"),
    [
        ((1, 1.1, 1.2), (), 0, "Nothing changed by more than 5%"),
        ((2, 2.1, 2.2), (), 4, "-18.0%, from"),
        ((2, 2.1, 2.2), (), 4, "slower, and what changed most is the halo exchange"),
        ((2, 2.1, 2.2), ("--tolerance", 20), 0, "Nothing changed by more than 20%"),
        ((1, 2.1, 2.2), (), 0, "the repeats overlap"),
        ((0, 0.1, 0.2), (), 0, "faster, and what changed most is the halo exchange"),
    ],
)
def test_a_change_counts_beyond_the_tolerance_and_the_noise(lab, halos, options, code, said):
    made_up_study(Path("old"), [run_of(halo=halo) for halo in (0.9, 1, 1.1)])
    made_up_study(Path("new"), [run_of(halo=halo) for halo in halos])
    assert said in lab("compare", "old", "new", *options, code=code)


def test_it_says_what_differs_and_when_a_digest_is_wrong(lab):
    saved(Path("old"), run_of())
    saved(Path("new"), run_of(8, digest="f" * 16))
    assert "with the same input, build and device" in lab("compare", "old", "new", code=3)
    saved(Path("new"), run_of(8, digest="f" * 16, build={"version": "<b>9"}))
    assert "version: 0.1.0 -> <b>9" in lab("compare", "old", "new", "--out", "page", code=4)
    assert "<b>9" in Page(Path("page/report.html")).text
    assert "slower" in [each["kind"] for each in json.loads(Path("page/findings.json").read_text())]
    saved(Path("new"), run_of(valid=False))
    assert "new has a wrong answer" in lab("compare", "old", "new", code=3)


def test_unlike_things_are_refused(lab):
    released = ROOT / "tests/data/study-format1"
    assert "2 ranks" in lab("compare", released, released)
    saved(Path("run"), run_of())
    assert "two of a kind" in lab("compare", released, "run", code=2)
    assert "same workload and size" in lab("compare", released / "ranks-0002/run-1", "run", code=2)
    assert "to compare" in lab("compare", ".", "run", code=2)


def test_a_bench_counts_by_its_latest_runs(lab):
    exe = bench_exe('for last; do :; done; cp next/results.json "${last#*=}"')
    for out, compute in (("old", 4), ("new", 4), ("new", 9)):
        saved(Path("next"), run_of(compute, energy={"joules": 100}))
        printed = lab(
            "bench", "--exe", exe, "--inputs", ".", "--only", "heat", "--out", out, "--repeats", 2
        )
    assert "| 2.621 |" in printed  # millions of cell updates per joule
    assert "heat: -50.0%" in lab("compare", "old", "new", code=4)


def test_a_sweep_makes_a_study_for_each_value(lab):
    line = ["study", "heat.ini", *HERE, "--ranks", 2, "--repeats", 1, "--out", "s", "--sweep"]
    assert "pigeon" in lab(*line, "parallel.transport=mpi,pigeon", code=2)
    assert not Path("s").exists()
    assert "has the same digest" in lab(*line, "parallel.transport=mpi,peer")
    for kind in ("mpi", "peer"):
        assert results_in(Path(f"s/parallel.transport={kind}/ranks-0002/run-1"))["links"][kind] == 2
    lab("report", "s")
    labels = [row["study"] for row in rows_of("s/scaling.csv")]
    assert labels == ["parallel.transport=mpi", "parallel.transport=peer"]
