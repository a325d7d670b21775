"""The benchmark table."""

import json
from statistics import median

import pytest
from conftest import EXE, ROOT

from miniapp_lab.run.bench import find_cases


def test_the_table_holds_what_the_runs_measured(lab, tmp_path):
    (tmp_path / "heat.ini").write_text(
        '[run]\nsteps = 40\n# also: heat.cells="1024 1024"\n# also: heat.dt=1\n'
    )
    printed = lab("bench", "--exe", EXE, "--inputs", ".", "--only", "heat heat.", code=1)
    table = (tmp_path / "out/bench/bench.md").read_text()
    assert table in printed
    good, bad = (line.split(" | ") for line in table.splitlines()[4:])
    assert bad[1] == "failed"
    assert "unstable" in bad[2]

    runs = [json.loads(path.read_text()) for path in tmp_path.glob("out/bench/1-*/*/results.json")]
    low, middle, high = sorted(runs, key=lambda run: run["rate"]["value"])
    rates = [run["rate"]["value"] for run in (low, middle, high)]
    assert float(good[1].replace(",", "")) == pytest.approx(median(rates), rel=0.01)
    assert good[3:5] == [f"{(rates[2] - rates[0]) / rates[1]:.1%}", "17"]
    probe = json.loads((tmp_path / "out/bench/probe.json").read_text())["ranks"][0]
    share = max(
        middle["achieved"]["gb_per_s"] / probe["copy_gb_per_s"],
        middle["achieved"]["gflop_per_s"] / probe["fp64_gflop_per_s"],
    )
    assert good[5].startswith(f"{share:.0%} of ")
    assert table.startswith(probe["device"])


def test_a_choice_of_nothing_is_refused(lab):
    assert "--only" in lab("bench", "--exe", EXE, "--inputs", ".", "--only", "cfd", code=2)


def test_every_shipped_input_is_a_case():
    cases = find_cases(ROOT / "inputs/bench", [""])
    assert {case.input for case in cases} == set(ROOT.glob("inputs/bench/*.ini"))
    assert "lj_4m md.precision=mixed" in [case.name for case in cases]
