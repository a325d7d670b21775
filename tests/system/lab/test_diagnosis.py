"""Each planted fault gets its finding and no other. The runs are simulated or recorded."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import EXE, ROOT

from miniapp_lab.analyse.efficiency import split_of
from miniapp_lab.analyse.projection import Request
from miniapp_lab.analyse.subjects import subjects_of
from miniapp_lab.read.results import read_results

from .made_up import PROBE, made_up_study
from .simulated import saved, sensors, simulated
from .tools import Page, execute, rows_of

RECORDED = ROOT / "tests/data/recorded"


def found_in(folder):
    (subject,) = subjects_of([folder], None, Request(), False)
    return [(finding.kind, finding.facts.get("rank")) for finding in subject.findings()]


@pytest.mark.parametrize("ranks", [2, 3, 8])
@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ({}, ("none", None)),
        ({"slowness": {1: 1.05}}, ("none", None)),
        ({"slowness": {1: 1.3}}, ("slow-rank", 1)),
        ({"slowness": {0: 4}}, ("slow-rank", 0)),
        ({"work": {1: 1.3}}, ("imbalance", 1)),
        ({"work": {0: 4}}, ("imbalance", 0)),
        ({"exchange": 4e-4}, ("latency", None)),
        ({"exchange": 4e-4, "size": 4e6}, ("bandwidth", None)),
        ({"exchange": 4e-4, "size": 1e5}, ("unclear", None)),
        ({"stalls": 0.05}, ("noise", None)),
    ],
)
def test_a_simulated_fault(tmp_path, ranks, fault, expected):
    for seed in range(3):
        assert found_in(saved(tmp_path, simulated(ranks, seed, **fault))) == [expected]


def test_two_faults_are_told_apart(tmp_path):
    run = simulated(8, work={2: 1.5}, slowness={5: 1.5})
    assert found_in(saved(tmp_path, run)) == [("slow-rank", 5), ("imbalance", 2)]


def test_particles_that_take_a_little_longer_may_be_denser(tmp_path):
    run = simulated(8, slowness={3: 1.2}) | {"workload": "md"}
    assert found_in(saved(tmp_path, run)) == [("unclear", 3)]


@pytest.mark.parametrize(
    ("latency", "gb_per_s", "kind"),
    [(3e-4, 9, "latency"), (5e-6, 0.3, "bandwidth"), (5e-6, 9, "slow-link")],
)
def test_a_probe_tells_what_a_run_cannot(tmp_path, latency, gb_per_s, kind):
    links = {"links": {"staged": {"latency_s": latency, "gb_per_s": gb_per_s}}}
    (tmp_path / "probe.json").write_text(json.dumps(PROBE | {"ranks": [PROBE["ranks"][0] | links]}))
    assert found_in(saved(tmp_path, simulated(exchange=4e-4, size=1e5))) == [(kind, None)]


@pytest.mark.parametrize("kind", ["one material", "regions", "a solve"])
def test_deeper_halos_are_advised_only_where_there_are_passes(tmp_path, kind):
    run = simulated(exchange=4e-4)
    run["input"] |= {"region.a": {}} if kind == "regions" else {}
    run["observables"] |= {"iterations": 9} if kind == "a solve" else {}
    (subject,) = subjects_of([saved(tmp_path, run)], None, Request(), False)
    assert ("steps_per_pass" in subject.findings()[0].text) == (kind == "one material")


def test_a_power_limit_that_all_share_is_no_fault(tmp_path):
    each = [sensors(power=1), sensors(power=1), sensors(1200, power=1), sensors(heat=0.5)]
    run = simulated() | {"rank_sensors": each}
    assert found_in(saved(tmp_path, run)) == [("throttled", 2), ("throttled", 3)]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [({"slowness": {0: 2}}, [1.25 / 2, 1, 1]), ({"exchange": 1e-3}, [1, 1, 0.5])],
)
def test_the_factors_are_those_of_the_machine(tmp_path, fault, expected):
    factors = split_of(read_results(saved(tmp_path, simulated(**fault)) / "results.json")).factors
    assert list(factors.values()) == pytest.approx(expected, 0.02)


def test_a_study_names_a_rank_only_if_most_repeats_do(tmp_path):
    for name, slow, expected in (("a", (1, 1, 2), [("slow-rank", 1)]), ("b", (0, 1, 2), [])):
        runs = [simulated(1), *(simulated(slowness={rank: 2}) for rank in slow)]
        found = found_in(made_up_study(tmp_path / name, runs))
        assert [each for each in found if each[1] is not None] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("nothing", [("none", None)]),
        ("slow-rank", [("slow-rank", 1)]),  # stopped and continued every few milliseconds
        ("uneven", [("imbalance", 0)]),  # a column of water, without balancing
        ("slow-link", [("latency", None)]),  # parallel.delay
        ("slow-disk", [("io", 1)]),  # one rank's write was held back for two seconds
        # parallel.delay on rank 2, of four ranks that also slowed one another on two cores
        ("probe-slow-link", [("slow-rank", 0), ("slow-rank", 2), *[("slow-link", 2)] * 2]),
    ],
)
def test_a_recorded_fault(name, expected):
    assert found_in(RECORDED / name) == expected


@pytest.mark.parametrize(
    ("fault", "loss"),
    [
        ({"slowness": {1: 2}}, "a rank that takes longer for its work"),
        ({"work": {1: 2}}, "load imbalance"),
        ({"stalls": 0.05}, "ranks that wait for one another in turn"),
        ({"exchange": 1e-3}, "the halo exchange"),
    ],
)
def test_a_study_puts_its_loss_down_to_the_cause(tmp_path, fault, loss):
    runs = [simulated(1, slowness={0: 4}), simulated(4, **fault)]
    (study,) = subjects_of([made_up_study(tmp_path, runs)], None, Request(), False)
    assert f"loss there is {loss}" in study.findings()[0].text


def test_one_page_takes_runs_and_probes_of_now_and_of_the_release(lab):
    hostile = "<script>alert(1)</script>"
    run = simulated(slowness={2: 2})
    run["devices"][2]["host"] = hostile
    shutil.copytree(RECORDED / "probe-slow-link", "probe")
    shutil.copytree(ROOT / "tests/data/study-format1/ranks-0002/run-1", "released")
    Path("old").mkdir()
    Path("old/probe.json").write_text(json.dumps(PROBE))
    lab("report", saved(Path("run"), run), "probe", "released", "old")

    findings = json.loads(Path("out/report/findings.json").read_text())
    assert {"kind": "slow-rank", "rank": 2, "host": hostile, "of": "run"}.items() <= findings[
        0
    ].items()
    assert [each["kind"] for each in findings if each["of"] == "released"] == ["unclear"]
    page = Page(Path("out/report/report.html"))
    assert all(each["text"] in page.text for each in findings)
    assert "script" not in [tag for tag, _ in page.tags]
    assert "steps_per_pass = 1" in page.text
    assert len(list(Path("out/report").glob("links-*.png"))) == 2


def test_runs_that_took_no_step_or_went_wrong_have_a_page(lab):
    execute(EXE, "heat.ini", "run.steps=0")
    assert "too short" in lab("report", "out/heat")
    failed = {"valid": False, "finished": False, "checks": {"replay": {"passed": False}}}
    saved(Path("bad"), simulated() | failed | {"explanation": "On rank 3 (node1), a cell."})
    lab("report", "bad", code=3)
    assert found_in(Path("bad")) == [("wrong-answer", 3)]


def test_the_table_for_a_proposal(lab):
    runs = [simulated(2) | {"energy": {"joules": 7200}}, simulated(4)]
    for run, (loop, io) in zip(runs, ((1800, 0), (900, 300)), strict=True):
        run["timers"]["loop"]["max"], run["timers"]["io"]["max"] = loop, io
        run["rate"]["value"] = 1 / loop
    made_up_study(Path("s"), runs, label=r"50% \input{x}")
    lab("report", "s", "--with-io")
    rows = [list(row.values())[1:] for row in rows_of("s/proposal.csv")]
    assert list(map(float, rows[0])) == pytest.approx([1, 2, 1800, 2, 1, 0.5, 0.002])
    assert list(map(float, rows[1][:-1])) == pytest.approx([2, 4, 1200, 3, 0.75, 2 / 3])
    latex = Path("s/proposal.tex").read_text()
    assert r"2 & 4 & 1200 & 3.00 & 75\% & 0.667 &  \\" in latex
    assert r"\caption{50\% \textbackslash{}input\{x\}:" in latex
    assert Path("s/scaling-strong.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in Path("s/scaling-strong.svg").read_text()
