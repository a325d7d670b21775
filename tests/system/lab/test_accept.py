"""accept: its verdict on simulated devices, and one real test."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import EXE, MPIEXEC

from miniapp_lab.analyse.acceptance import judge
from miniapp_lab.analyse.findings import exit_code_of
from miniapp_lab.read.results import Probe, Spell, read_results
from miniapp_lab.run.trial import Launch, Trial

from .simulated import saved, simulated
from .tools import Page, script

WARMING = [Spell(50, 0.05 * (1 + index / 40), [0]) for index in range(20)]


@pytest.mark.parametrize(
    ("ranks", "odd", "together", "code", "expected"),
    [
        (4, {}, {}, 0, [("none", None)]),
        (4, {"rate": 95}, {}, 0, [("none", None)]),
        (4, {"rate": 85}, {}, 4, [("slow-rank", 1)]),
        (2, {"rate": 85}, {}, 4, [("slow-rank", 1)]),
        (4, {"spells": WARMING}, {}, 4, [("throttled", 1)]),
        (3, {"digest": "f", "rate": 85}, {}, 3, [("wrong-answer", 1), ("slow-rank", 1)]),
        (2, {"digest": "f"}, {}, 3, [("wrong-answer", None)]),
        (2, {"digest": "f", "valid": False}, {}, 3, [("wrong-answer", 1)]),
        (4, {}, {"digest": "f"}, 3, [("wrong-answer", None)]),
    ],
)
def test_the_verdict(tmp_path, ranks, odd, together, code, expected):
    sound = replace(read_results(saved(tmp_path, simulated(1)) / "results.json"), rate=100)
    runs = dict.fromkeys(range(ranks), sound) | {1: replace(sound, **odd)}
    probe = Probe("nvidia", "a GPU", 1, {}, {}, [{"host": "node"}] * ranks, {})
    launches = [Launch("heat", "alone", runs, "")]
    launches.append(Launch("heat", "together", {0: replace(sound, **together)}, ""))
    findings = judge(Trial(probe, launches), 0.1)
    assert [(finding.kind, finding.facts.get("rank")) for finding in findings] == expected
    assert exit_code_of(findings) == code


def accept(lab, exe, code):
    line = ["accept", "--exe", exe, "--launcher", MPIEXEC, "--ranks", 2, "--minutes", 0.01]
    return lab(*line, "--memory", 4, "--tolerance", 100, "--out", "a", code=code)


def test_a_sound_machine_is_accepted(lab):
    assert accept(lab, EXE, 0).endswith("\nAccepted\n")
    for case in ("heat", "md", "sgemm"):
        runs = [
            read_results(path) for path in Path("a/runs-1").glob(f"{case}-alone/*/results.json")
        ]
        runs.append(read_results(Path(f"a/runs-1/{case}-together/results.json")))
        assert [run.ranks for run in runs] == [1, 1, 2]
        assert Page(Path("a/report.html")).text.count(runs[0].digest) == 3
        assert 2**21 < runs[0].device_bytes < 1.2 * 2**22 or case != "heat"


def test_a_machine_on_which_nothing_starts_is_not_accepted(lab):
    exe = script("broken", "echo 'miniapp: it finds no GPU' >&2; exit 1")
    assert "it finds no GPU" in accept(lab, exe, 1)
    assert [each["kind"] for each in json.loads(Path("a/findings.json").read_text())] == ["failed"]
