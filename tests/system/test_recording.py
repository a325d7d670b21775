"""What a run records of each rank, its trace, and --each."""

import json
from datetime import datetime, timezone

import pytest
from conftest import BACKEND, EXE


def spans(run, **wanted):
    events = json.loads((run.folder / "trace.json").read_text())["traceEvents"]
    return [e for e in events if e["ph"] == "X" and wanted.items() <= e.items()]


def test_each_rank_is_recorded(miniapp):
    began = datetime.now(timezone.utc).replace(microsecond=0)
    keys = {"heat_cells": "64 10", "parallel_decomposition": "1 3", "heat_steps_per_pass": 1}
    results = miniapp(ranks=3, env={"SLURM_JOB_ID": "77"}, **keys).results
    for name, spread in results["timers"].items():
        each = [timers[name] for timers in results["rank_timers"]]
        assert (min(each), max(each), len(each)) == (spread["min"], spread["max"], 3)
    assert sorted(results["rank_work"]) == pytest.approx([0.3, 0.3, 0.4])
    first, middle, last = results["rank_exchanges"]
    assert 2 * first["sent_bytes"] == middle["sent_bytes"] == 2 * last["sent_bytes"]
    assert first["count"] >= 37
    assert 64 * 8 * 37 <= first["sent_bytes"] < 2 * 64 * 8 * 37
    assert 0 < sum(spell["steps"] for spell in results["spells"]) <= 37
    assert {len(spell["compute"]) for spell in results["spells"]} == {3}
    job = results["job"]
    assert (job["slurm_job_id"], job["command"][:2], len(job["cpus"])) == (
        "77",
        [EXE, "case.ini"],
        3,
    )
    assert began <= datetime.strptime(job["started"], "%Y-%m-%dT%H:%M:%S%z")
    if BACKEND == "cpu":
        assert (results["energy"], results["rank_sensors"]) == (None, [None] * 3)


def test_work_is_where_the_particles_are(sph):
    results = sph(ranks=2, run_steps=5, sph_balance="no", parallel_decomposition="2 1").results
    assert sum(results["rank_work"]) == pytest.approx(1)
    assert 2 * results["rank_work"][0] == pytest.approx(results["imbalance"])


@pytest.mark.quick
def test_trace_has_its_window_and_changes_nothing(miniapp):
    keys = {"ranks": 2, "heat_steps_per_pass": 1, "parallel_overlap": "yes"}
    run = miniapp(output_trace="yes", output_trace_after=5, output_trace_steps=11, **keys)
    for rank in (0, 1):
        halos, interiors, edges = (
            spans(run, pid=rank, name=name, tid=track)
            for name, track in (("halo", 2), ("interior", 1), ("edges", 2))
        )
        assert len(halos) == len(interiors) == len(edges) == 11
        for halo, interior, edge in zip(halos, interiors, edges, strict=True):
            assert halo["ts"] <= interior["ts"]
            assert halo["ts"] + halo["dur"] <= edge["ts"] + 0.1
        assert spans(run, pid=rank, name="compute", tid=0)
    assert min(span["dur"] for span in spans(run)) >= 0

    again = miniapp(**keys)
    assert again.digest == run.digest
    assert not (again.folder / "trace.json").exists()


def test_trace_is_bounded_and_spares_a_strangers_file(miniapp, tmp_path):
    run = miniapp(
        output_trace="yes", output_trace_steps=9000, run_steps=9000, heat_steps_per_pass=1
    )
    assert len(spans(run)) == 8192
    assert "Lower output.trace_steps" in run.stderr
    (tmp_path / "out/trace.json").write_text('{"traceEvents": []}')
    assert "trace.json" in miniapp(output_trace="yes", code=2).message


def test_with_each_every_rank_solves_the_whole_problem(miniapp):
    run, alone = miniapp("--each", ranks=2, out="each"), miniapp()
    for rank in (0, 1):
        results = json.loads((run.folder / f"rank-{rank}/results.json").read_text())
        assert (results["ranks"], results["digest"]) == (1, alone.digest)
