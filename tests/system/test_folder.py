"""No run deletes what another made, and none touches a file that miniapp did not write."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ElementTree

import h5py
import numpy as np
import pytest
from conftest import launch_line
from test_kill import wait_for

RESUME = ("--restart", "auto")
ATOMS = {"md_lattice_cells": 3, "md_write_data": "yes"}
ATOMS |= {"output_snapshot_every": 10, "output_report_every": 5}
SAVED = {**ATOMS, "checkpoint_every": 10, "checkpoint_keep": 9}
LOGS = ("series.csv", "snapshots.xdmf")


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def tree_of(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def set_aside(folder):
    return sorted(path.name for path in folder.glob("set-aside*"))


def step_of(name):
    return int(re.search(r"\d{9}", name)[0])


def assert_index_is_of_the_snapshots(folder):
    items = ElementTree.parse(folder / "snapshots.xdmf").findall(".//Attribute/DataItem")
    names = {path.name for path in folder.glob("snapshot-*.h5")}
    assert {item.text.split(":")[0] for item in items} == names


@pytest.mark.parametrize("again", [(), RESUME])
def test_a_new_run_sets_all_earlier_output_aside(md, again):
    first = md(run_steps=20, **ATOMS)
    before = files_in(first.folder)
    assert {"final.data", "rdf.csv", "trajectory-000000020.h5md"} < set(before)
    second = md(*again, md_lattice_cells=4, md_rdf_every=0, ranks=2)
    assert second.stderr.count("out/set-aside-1") == 1
    assert files_in(first.folder / "set-aside-1") == before
    assert set(files_in(first.folder)) == {"results.json", "series.csv"}


def test_each_workload_sets_aside_what_another_left(miniapp, md, sph, shipped):
    keys = {"run_steps": 1, "output_snapshot_every": 1}
    folder = md(md_lattice_cells=3, md_rdf_bins=1, **keys).folder
    for number, run in enumerate(
        [
            lambda: sph(**keys),
            lambda: shipped("sgemm", sgemm_size=9, **keys),
            lambda: shipped("pipeline", pipeline_cells="9 9", **keys),
            lambda: miniapp(**keys),
            lambda: md("type.8.sigma=0.9", md_lattice_cells=3),
            lambda: miniapp(),
        ],
        start=1,
    ):
        before = files_in(folder)
        run()
        assert files_in(folder / f"set-aside-{number}") == before


def test_numbers_only_go_up_and_overwrite_leaves_what_was_set_aside(miniapp):
    folder = miniapp().folder
    (folder / "set-aside-7").write_text("mine")
    miniapp(checkpoint_every=10, output_snapshot_every=10)
    kept = files_in(folder / "set-aside-8")
    assert not miniapp("--overwrite").stderr
    assert set_aside(folder) == ["set-aside-7", "set-aside-8"]
    assert set(files_in(folder)) == {"results.json", "series.csv", "set-aside-7"}
    assert files_in(folder / "set-aside-8") == kept


@pytest.mark.parametrize("option", [(), ("--overwrite",)])
def test_going_back_sets_aside_all_that_came_later(md, option):
    first = md(run_steps=30, **SAVED)
    folder, before = first.folder, files_in(first.folder)
    back = md("--restart", first.path_of("checkpoint", 10), *option, run_steps=10, **SAVED)
    aside, now = files_in(folder / "set-aside-1"), files_in(folder)
    for name, data in before.items():
        if name not in LOGS:
            stays = "-" in name and step_of(name) <= 10
            assert (now if stays else aside).pop(name) == data
    assert set(aside) == set(LOGS)
    remade = {"results.json", "rdf.csv", "final.data", "trajectory-000000010.h5md"}
    assert set(now) == {*LOGS, *remade}
    assert b"timestep = 10," in now["final.data"]

    heading, *rows = before["series.csv"].splitlines()
    assert now["series.csv"].splitlines() == [heading, *rows[:3]]
    assert aside["series.csv"].splitlines() == [heading, *rows[3:]]
    assert_index_is_of_the_snapshots(folder)
    assert_index_is_of_the_snapshots(folder / "set-aside-1")
    assert back.results["step"] == 10
    later = md(*RESUME, out="out/set-aside-1", run_steps=30, **SAVED)
    assert "step 30 from" in later.stdout
    assert f"Digest: {first.digest}" in later.stdout


def test_going_on_sets_aside_only_what_it_would_leave_out_of_date(md):
    folder = md(run_steps=10, **SAVED).folder
    with open(folder / "series.csv", "a") as series:
        series.write("15,0.0")  # cut short by a kill
    (folder / "snapshot-000000020.h5.tmp").write_bytes(b"\x89HDF")
    (folder / "results.json.tmp").touch()
    run = md(*RESUME, run_steps=20, **SAVED)
    assert list(run.column("step")) == [0, 5, 10, 15, 20]
    assert not set_aside(folder) + list(folder.glob("*.tmp"))

    before = files_in(folder)
    md(*RESUME, run_steps=30, **SAVED | {"md_write_data": "no", "md_rdf_every": 0})
    stale = {name: before[name] for name in ("final.data", "rdf.csv")}
    assert files_in(folder / "set-aside-1") == stale
    assert not set(stale) & set(files_in(folder))


def test_going_on_leaves_a_copy_made_with_hard_links_as_it_was(miniapp, tmp_path):
    keys = {"checkpoint_every": 10, "output_snapshot_every": 10}
    folder = miniapp(**keys).folder
    before = files_in(shutil.copytree(folder, tmp_path / "copy", copy_function=os.link))
    miniapp(*RESUME, run_steps=50, **keys)
    assert files_in(tmp_path / "copy") == before


@pytest.mark.parametrize("option", [(), ("--overwrite",)])
@pytest.mark.parametrize("path", ["out/snapshot-000000037.h5", "link.h5"])
def test_a_snapshot_that_the_run_reads_is_set_aside(miniapp, tmp_path, option, path):
    first = miniapp(output_snapshot_every=20)
    before, field = files_in(first.folder), first.field()
    (tmp_path / "link.h5").symlink_to(first.path_of("snapshot", 37))
    run = miniapp(*option, heat_file=path, output_snapshot_every=20, ranks=2)
    assert np.array_equal(run.field(0), field)
    name = "snapshot-000000037.h5"
    assert f"{path}, which this run reads, is now out/set-aside-1/{name}" in run.stderr
    assert files_in(run.folder / "set-aside-1") == ({name: before[name]} if option else before)


def test_a_data_file_or_checkpoint_that_the_run_reads_is_set_aside(md, tmp_path):
    keys = {**SAVED, "md_data_file": "out/../out/final.data"}
    del keys["md_lattice_cells"]
    folder = md(run_steps=10, **SAVED).folder
    for number, option in enumerate([("--overwrite",), RESUME], start=1):
        read = (folder / "final.data").read_bytes()
        md(*option, run_steps=10 * number, **keys)
        assert files_in(folder / f"set-aside-{number}") == {"final.data": read}

    saved = folder / "checkpoint-000000010.h5"
    read = saved.read_bytes()
    (tmp_path / "link.h5").symlink_to(saved)
    md("--restart", "link.h5", "--overwrite", run_steps=20, **keys)
    assert files_in(folder / "set-aside-3")[saved.name] == read


OUR_NAMES = {
    "results.json": '{"format_version": 3, "mine": true}\n',
    "series.csv": "time,pressure\n0,1\n",
    "series.csv.tmp": "notes\n",
    "rdf.csv": "r,g\n0.9,0.1\n1.0,2.5\n",
    "final.data": "LAMMPS data file via write_data, version 29 Sep 2021\n",
    "snapshots.xdmf": '<?xml version="1.0"?>\n<Xdmf/>\n',
    "snapshot-000000010.h5": None,
    "checkpoint-000000010.h5": None,
    "trajectory-000000010.h5md": None,
}


def put_own(path, text):
    path.parent.mkdir(exist_ok=True)
    if text is None:
        with h5py.File(path, "w") as file:
            file["parameters"] = np.ones((3, 3))
            file.create_group("h5md/creator").attrs["name"] = "another program"
    else:
        path.write_text(text)


@pytest.mark.parametrize("name", [*OUR_NAMES, "folder", "link"])
def test_a_users_file_under_a_name_that_the_run_needs_is_refused(md, tmp_path, name):
    if name in OUR_NAMES:
        put_own(tmp_path / "in" / name, OUR_NAMES[name])
    elif name == "folder":
        (tmp_path / "in" / (name := "rdf.csv")).mkdir(parents=True)
    else:
        (tmp_path / "in").mkdir()
        ours = md(md_lattice_cells=3).folder / (name := "series.csv")
        (tmp_path / "in" / name).symlink_to(ours)
    before = tree_of(tmp_path)
    run = md("--overwrite", out="in", run_steps=20, code=2, **SAVED)
    assert f"in/{name} was not written by miniapp" in run.message
    assert tree_of(tmp_path) == before


def test_a_users_files_under_other_names_of_ours_stay_where_they_are(miniapp, md, tmp_path):
    folder = tmp_path / "out"
    for name in ["rdf.csv", "final.data", "probe.json", "snapshot-000000099.h5"]:
        put_own(folder / name, OUR_NAMES.get(name, "mine\n"))
    for name in ["checkpoint-000000099.h5", "trajectory-000000099.h5md", "snapshot-10.h5"]:
        put_own(folder / name, None)
    (folder / "final.data.tmp").write_text("notes\n")
    mine = files_in(folder)
    keys = {**SAVED, "md_write_data": "no", "md_rdf_every": 0, "checkpoint_keep": 1}
    miniapp()
    md(run_steps=20, **keys)
    assert md(*RESUME, run_steps=30, **keys).steps_of("checkpoint") == [30, 99]
    assert [step_of(path.name) for path in sorted(folder.glob("*.h5md"))] == [20, 30, 99]
    miniapp("--overwrite")
    assert mine.items() <= files_in(folder).items()


def test_a_linked_checkpoint_is_read_and_never_pruned(miniapp, tmp_path):
    saved = miniapp(out="first", checkpoint_every=37).path_of("checkpoint", 37)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / saved.name).symlink_to(saved)
    run = miniapp(*RESUME, run_steps=50, checkpoint_every=10, checkpoint_keep=1)
    assert (run.results["first_step"], run.steps_of("checkpoint")) == (37, [37, 50])
    assert saved.name in miniapp("--overwrite", run_steps=5, code=2).message


def test_probe_keeps_its_earlier_file_and_a_run_leaves_that_alone(miniapp, tmp_path):
    folder = tmp_path / "out"
    put_own(folder / "probe.json", '{"mine": 1}\n')
    assert "probe.json was not written" in miniapp("--probe", ini=None, code=2).message
    earlier = json.dumps({"format_version": 1, "backend": "cpu", "ranks": []}, indent=2)
    (folder / "probe.json").write_text(earlier)
    results = miniapp("--overwrite").results
    assert miniapp("--probe", ini=None).results == results
    assert files_in(folder / "set-aside-1") == {"probe.json": earlier.encode()}
    probed = files_in(folder)["probe.json"]
    assert files_in(miniapp().folder)["probe.json"] == probed


@pytest.mark.parametrize(
    ("change", "writes", "ranks"),
    [
        ("remove", "output.report_every=0", 1),
        ("rename", "output.report_every=100", 1),
        ("replace", "output.report_every=0", 2),
        ("intrude", "output.report_every=0", 1),
    ],
)
def test_a_run_whose_folder_changes_under_it_writes_no_more(
    miniapp, tmp_path, change, writes, ranks
):
    folder = tmp_path / "out"
    line = launch_line(ranks, "case.ini", "run.steps=1e12", "output.directory=out", writes)
    # A warning of Open MPI 5 has stray bytes in it.
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, errors="replace") as old:
        try:
            series = folder / "series.csv"
            wait_for(old, lambda: series.exists() and series.read_text().count("\n") > 1)
            if change == "intrude":
                (folder / "results.json").write_text("mine")
            elif change == "rename":
                folder.rename(tmp_path / "moved")
            else:
                shutil.rmtree(folder)
            if change == "replace":
                miniapp(heat_cells="9 9", checkpoint_every=37)
            before = tree_of(folder)
            old.send_signal(signal.SIGUSR1)
            said = old.communicate(timeout=120)[1]
        finally:
            old.kill()
    assert old.returncode == 1
    if change == "intrude":
        assert "cannot write out/results.json: a file that miniapp did not write" in said
        assert before.items() <= tree_of(folder).items()
    else:
        assert "the folder out was removed, renamed or replaced" in said
        assert (tree_of(folder), folder.exists()) == (before, change == "replace")


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("final.data", ["md.write_data=yes"]),
        ("snapshot-000000000.h5", ["output.snapshot_every=1"]),
        ("trajectory-000000000.h5md", ["output.snapshot_every=1", "md.lattice_cells=3"]),
        ("series.csv", ["output.report_every=1", "md.lattice_cells=3", "run.steps=1e6"]),
    ],
)
def test_a_file_past_the_size_limit_is_an_error_that_names_it(md, tmp_path, name, keys):
    """The limit comes once MPI has made its own, larger files."""
    os.mkfifo(tmp_path / "late.ini")
    line = launch_line(1, "late.ini", "md.lattice_cells=8", "run.steps=20", *keys)
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, errors="replace") as process:
        with open(tmp_path / "late.ini", "w") as late:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
            late.write("[run]\nworkload = md\n")
        said = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert re.search(f"miniapp: .*out/late/{name}.*File too large", said)
    assert not list(md(out="out/late", md_lattice_cells=3).folder.glob("*.tmp"))
