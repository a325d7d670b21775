"""Checkpoints and restarts."""

import json
import resource
import shutil
import signal
import subprocess
import time

import file_format
import h5py
import numpy as np
import pytest
from conftest import ROOT, launch_line

RESUME = ("--restart", "auto")


@pytest.mark.parametrize(
    "keys",
    [
        pytest.param({}, marks=pytest.mark.quick),
        {"heat_cells": "17 13 11", "heat_initial": "sine", "heat_precision": "single"},
        {"heat_initial": "random", "heat_boundary": "periodic", "heat_source": 1},
    ],
)
def test_stop_on_three_ranks_and_go_on_with_two(miniapp, keys):
    keys = {**keys, "output_report_every": 1, "output_snapshot_every": 7}
    unbroken = miniapp(out="unbroken", **keys)
    miniapp(ranks=3, run_steps=21, checkpoint_every=100, **keys)
    resumed = miniapp(*RESUME, ranks=2, **keys)
    assert resumed.results["first_step"] == 21
    assert resumed.digest == unbroken.digest
    assert resumed.results["checks"] == unbroken.results["checks"]
    for name in ("series.csv", "snapshots.xdmf"):
        assert (resumed.folder / name).read_text() == (unbroken.folder / name).read_text()


def test_faces_from_a_file_outlive_the_file(miniapp, tmp_path):
    np.savetxt(tmp_path / "f.dat", np.random.default_rng(1).random((9, 14)), header="9 14")
    wanted = miniapp(out="unbroken", heat_file="f.dat").digest
    miniapp(ranks=4, run_steps=5, checkpoint_every=5, heat_file="f.dat")
    (tmp_path / "f.dat").unlink()
    assert miniapp(*RESUME, ranks=3, heat_file="f.dat").digest == wanted


def test_weak_scaling_keeps_its_size(miniapp):
    miniapp(ranks=4, run_scaling="weak", run_steps=5, checkpoint_every=5)
    resumed = miniapp(*RESUME, ranks=3, run_scaling="weak")
    assert resumed.digest == miniapp(out="whole", heat_cells="122 90").digest


def test_checkpoint_of_format_1_from_the_cpu_build_goes_on(miniapp):
    data = ROOT / "tests/data"
    resumed = miniapp("--restart", data / "heat-format1.h5", ini=data / "heat-format1.ini", ranks=2)
    assert resumed.results["first_step"] == 10
    unbroken = miniapp(ini=data / "heat-format1.ini", out="unbroken", heat_dt=5e-5)
    assert resumed.digest == unbroken.digest


def test_checkpoint_holds_what_the_docs_say(miniapp):
    run = miniapp(ranks=4, checkpoint_every=10, checkpoint_keep=3)
    assert run.steps_of("checkpoint") == [20, 30, 37]
    assert not list(run.folder.glob("*.tmp"))
    with h5py.File(run.path_of("checkpoint", 37)) as file:
        assert (file.attrs["format_version"], file.attrs["step"]) == (2, 37)
        assert json.loads(file.attrs["input"]) == run.results["input"]
        assert json.loads(file.attrs["history"]) == run.results["history"]
        given = json.loads(file.attrs["settings"])["given"]
        assert (given["run.steps"]["origin"], given["checkpoint.keep"]["text"]) == ("file", "3")
        assert file["temperature"].shape == (45, 61)
        assert f"{file_format.digest(file['temperature'][...]):016x}" == run.digest
        assert (file["boundary_x_min"][...] == np.full((45, 1), 85)).all()


def test_going_back_replaces_later_output(miniapp):
    keys = {"checkpoint_every": 10, "checkpoint_keep": 9, "output_report_every": 5}
    first = miniapp(output_snapshot_every=5, **keys)
    back = first.path_of("checkpoint", 10)
    run = miniapp("--restart", back, run_steps=20, output_snapshot_every=10, **keys)
    assert [int(row["step"]) for row in run.series()] == [0, 5, 10, 15, 20]
    assert run.steps_of("snapshot") == [0, 5, 10, 20]


def test_a_restart_that_ends_at_once_has_the_last_row_of_an_unbroken_run(miniapp):
    keys = {"checkpoint_every": 10, "checkpoint_keep": 9, "output_report_every": 7}
    back = miniapp(**keys).path_of("checkpoint", 10)
    run = miniapp("--restart", back, run_steps=10, **keys)
    assert run.series() == miniapp(out="unbroken", run_steps=10, **keys).series()


def test_going_back_sets_later_checkpoints_aside(miniapp):
    keys = {"checkpoint_every": 10, "checkpoint_keep": 9}
    first = miniapp(**keys)
    later = {path.name: path.read_bytes() for path in sorted(first.folder.glob("check*"))[1:]}
    back = ("--restart", first.path_of("checkpoint", 10))
    run = miniapp(*back, ranks=2, run_steps=20, heat_source=1, **keys)
    assert run.stderr.count("to out/set-aside-1") == 1
    assert len(later) == 3
    assert miniapp(*RESUME, heat_source=1, **keys).results["first_step"] == 20
    assert miniapp(*back, run_steps=10, **keys).steps_of("checkpoint") == [10]
    assert len(list(first.folder.glob("set-aside-2/check*"))) == 3
    aside = first.folder.glob("set-aside-1/check*")
    assert {path.name: path.read_bytes() for path in aside} == later


def flip_a_data_bit(path):
    with h5py.File(path) as file:
        offset = file["temperature"].id.get_offset()
    data = bytearray(path.read_bytes())
    data[offset + 20000] ^= 1
    path.write_bytes(data)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-100])


def change_an_attribute(path):
    with h5py.File(path, "r+") as file:
        file.attrs.modify("step", 31)


@pytest.mark.parametrize("damage", [flip_a_data_bit, cut_short, change_an_attribute])
def test_damage_is_refused_by_name_and_skipped_by_auto(miniapp, damage):
    whole = miniapp(checkpoint_every=10)
    newest = whole.path_of("checkpoint", 37)
    damage(newest)
    assert newest.name in miniapp("--restart", newest, ranks=3, code=1).message

    resumed = miniapp(*RESUME, ranks=3)
    assert f"damaged checkpoint out/{newest.name}" in resumed.stderr
    assert (resumed.results["first_step"], resumed.digest) == (30, whole.digest)

    damage(whole.path_of("checkpoint", 30))
    damage(newest)
    assert "no checkpoint in out is sound" in miniapp(*RESUME, code=1).message


def test_damaged_checkpoints_do_not_count_as_kept(miniapp):
    keys = {"checkpoint_every": 10, "checkpoint_keep": 4}
    first = miniapp(run_steps=40, **keys)
    flip_a_data_bit(first.path_of("checkpoint", 20))
    cut_short(first.path_of("checkpoint", 40))
    run = miniapp(*RESUME, ranks=2, run_steps=50, **keys)
    assert run.steps_of("checkpoint") == [10, 30, 40, 50]
    aside = sorted(path.name for path in run.folder.glob("set-aside-*/check*"))
    assert aside == [run.path_of("checkpoint", step).name for step in (20, 40)]


@pytest.mark.parametrize("workload", ["heat", "md", "sph"])
@pytest.mark.parametrize("flips", [1, pytest.param(60, marks=pytest.mark.long)])
def test_a_bit_flipped_anywhere_is_found_or_harmless(miniapp, tmp_path, workload, flips):
    """HDF5 leaves gaps between its structures, which nothing reads."""
    saved = ROOT / f"tests/data/{workload}-format1.h5"
    ini, random = saved.with_suffix(".ini"), np.random.default_rng(7)
    wanted, found = None, 0
    ranks = 1 if workload == "md" else 2  # its box is too small to cut
    for _ in range(flips):
        data = bytearray(saved.read_bytes())
        data[random.integers(len(data))] ^= 1 << random.integers(8)
        (tmp_path / "a.h5").write_bytes(data)
        run = miniapp("--restart", "a.h5", "--overwrite", ini=ini, ranks=ranks, code=None)
        if "Solution validates" in run.stdout:
            wanted = wanted or miniapp("--restart", saved, ini=ini, out="sound").digest
            assert run.digest == wanted
        else:
            assert "cannot restart from the checkpoint a.h5" in run.message
            found += 1
    assert found > flips / 2


def test_what_is_no_checkpoint_of_ours_is_refused(miniapp):
    run = miniapp(checkpoint_every=100, output_snapshot_every=100)
    newer = run.path_of("checkpoint", 37)
    with h5py.File(newer, "r+") as file:
        file.attrs.modify("format_version", 3)
    file_format.seal(newer)
    for path, cause in [
        (newer, "format version 3"),
        (run.path_of("snapshot", 37), "snapshot"),
        ("missing.h5", "no such file"),
    ]:
        assert cause in miniapp("--restart", path, code=1).message


@pytest.mark.parametrize(
    ("key", "value", "named"),
    [
        ("heat_cells", "61 46", "cells"),
        ("heat_precision", "single", "precision"),
        ("heat_boundary", "insulated", "boundary_x_min"),
    ],
)
def test_another_problem_is_refused(miniapp, key, value, named):
    miniapp(checkpoint_every=100)
    assert f"[heat] {named} = " in miniapp(*RESUME, code=2, **{key: value}).message


def test_another_workload_is_refused(md):
    message = md("--restart", ROOT / "tests/data/sph-format1.h5", code=2).message
    assert "[run] workload = md does not match" in message
    assert '"sph"' in message


def test_changed_rates_are_reported_and_still_checked(miniapp):
    keys = {"heat_initial": "sine", "heat_boundary": "insulated", "checkpoint_every": 100}
    miniapp(run_steps=20, heat_source=100, **keys)
    run = miniapp(*RESUME, heat_dt=1e-5, heat_source=0, **keys)
    assert "dt was 2.5e-5" in run.stderr
    assert run.results["time"] == pytest.approx(20 * 2.5e-5 + 17 * 1e-5)
    assert run.results["observables"]["mean_temperature"] == pytest.approx(0.05)
    assert run.results["checks"]["analytic_solution"]["value"] < 1e-13


def test_checkpoints_are_not_lost_unasked(miniapp):
    first = miniapp(*RESUME, checkpoint_every=10)
    assert first.results["first_step"] == 0
    assert "--overwrite" in miniapp(ranks=2, code=2).message
    shutil.copy(first.path_of("checkpoint", 30), first.folder.parent / "other.h5")
    assert "--overwrite" in miniapp("--restart", "other.h5", code=2).message
    assert first.steps_of("checkpoint") == [30, 37]
    assert miniapp("--overwrite", run_steps=5, checkpoint_every=5).steps_of("checkpoint") == [5]


def test_restarting_a_finished_run_changes_nothing(miniapp):
    first = miniapp(checkpoint_every=10, output_snapshot_every=20)
    before = {path.name: path.read_bytes() for path in first.folder.iterdir()}
    again = miniapp(*RESUME, ranks=2, checkpoint_every=10, output_snapshot_every=20)
    assert "Solution validates" in again.stdout
    assert {path.name: path.read_bytes() for path in first.folder.iterdir()} == before


def test_a_restart_that_fails_at_once_does_not_leave_valid_results(md):
    keys = {"md_lattice_cells": 4, "run_steps": 10**9}
    assert md(run_max_walltime=1e-6, code=75, **keys).results["valid"]
    assert not md(*RESUME, md_energy_tolerance=1e-14, code=3, **keys).results["valid"]


def test_a_folder_is_not_taken_for_a_damaged_checkpoint(miniapp):
    assert ": it is a folder. " in miniapp("--restart", ".", code=1).message


def test_no_room_for_a_checkpoint_leaves_the_earlier_one(miniapp, tmp_path):
    keys = {"heat_cells": "2500 2500", "checkpoint_every": 1, "checkpoint_keep": 1}
    first = miniapp(run_steps=1, **keys)
    full = subprocess.run(
        launch_line(
            1,
            "case.ini",
            "heat.cells=2500 2500",
            "checkpoint.every=1",
            "output.directory=out",
            *RESUME,
        ),
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40 << 20, 40 << 20)),
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert full.returncode == 1
    assert "cannot write out/checkpoint-000000002.h5" in full.stderr
    assert "File too large. Raise ulimit -f" in full.stderr
    assert [path.name for path in first.folder.glob("checkpoint*")] == ["checkpoint-000000001.h5"]
    assert miniapp(*RESUME, run_steps=2, **keys).results["first_step"] == 1


def assert_goes_on_as_if_unbroken(miniapp, step):
    resumed = miniapp(*RESUME, run_steps=step + 10)
    assert resumed.results["first_step"] == step
    assert resumed.digest == miniapp(out="unbroken", run_steps=step + 10).digest


def test_time_limit_stops_with_a_checkpoint(miniapp):
    run = miniapp(ranks=2, run_steps="1e12", run_max_walltime=0.01, code=75)
    assert (run.results["finished"], run.results["valid"]) == (False, True)
    assert_goes_on_as_if_unbroken(miniapp, run.results["step"])


@pytest.mark.parametrize(("notice", "warnings"), [(1e-9, 1), ("1:00:00", 0), (0, 0)])
def test_a_checkpoint_that_outlasts_the_notice_gives_one_warning(miniapp, notice, warnings):
    run = miniapp(checkpoint_every=10, checkpoint_notice_seconds=notice)
    assert run.stderr.count("Have the signal sent earlier") == warnings


def test_checkpoints_by_wall_time(miniapp):
    run = miniapp(ranks=2, run_steps=100, checkpoint_every_seconds=1e-9, checkpoint_keep=99)
    assert len(run.steps_of("checkpoint")) > 2
    assert run.steps_of("checkpoint")[-1] == 100


@pytest.mark.parametrize(("ranks", "number"), [(1, signal.SIGTERM), (2, signal.SIGUSR1)])
def test_signal_stops_with_a_checkpoint(miniapp, tmp_path, ranks, number):
    line = launch_line(ranks, "case.ini", "run.steps=1e12", "output.directory=out")
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not (tmp_path / "out/series.csv").exists():
                time.sleep(0.01)
            process.send_signal(number)
            assert process.wait(120) == 75
        finally:
            process.kill()
    step = json.loads((tmp_path / "out/results.json").read_text())["step"]
    assert_goes_on_as_if_unbroken(miniapp, step)
