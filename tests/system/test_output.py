"""What scripts and viewers read."""

import fcntl
import os
import re
import subprocess
import xml.etree.ElementTree as ElementTree

import h5py
import pytest
from conftest import BACKEND, ROOT, launch_line


def test_results_and_standard_output_agree(miniapp):
    run = miniapp(ini=ROOT / "inputs/heat3d.ini", ranks=3, run_steps=20, heat_steps_per_pass=2)
    results = run.results
    ending = re.search(
        r"\nRate: (\d+\.\d) Mcell-updates/s\nDigest: ([0-9a-f]{16})\nSolution validates\n$",
        run.stdout,
    )
    assert float(ending[1]) == pytest.approx(results["rate"]["value"], abs=0.051)
    assert ending[2] == results["digest"]
    assert "remaining" in run.stdout
    assert "\r" not in run.stdout

    wanted = {"format_version": 1, "workload": "heat", "backend": BACKEND, "ranks": 3, "step": 20}
    assert {key: results[key] for key in wanted} == wanted
    assert results["valid"] is True
    assert results["input"]["heat"]["dt"] == pytest.approx(1e-4 / 6)
    assert [device["rank"] for device in results["devices"]] == [0, 1, 2]
    assert 16 < results["memory"]["peak_device_bytes"] / (160 * 128 * 96 / 3) < 24
    assert all(check["value"] <= check["limit"] for check in results["checks"].values())


def test_phases_add_up_and_give_the_rate(miniapp):
    results = miniapp(ranks=2, checkpoint_every=10).results
    timers = results["timers"]
    assert all(0 <= timer["min"] <= timer["mean"] <= timer["max"] for timer in timers.values())
    mean = {name: timer["mean"] for name, timer in timers.items()}
    assert mean["loop"] == pytest.approx(mean["compute"] + mean["halo"] + mean["reduce"])
    assert mean["total"] == pytest.approx(mean["setup"] + mean["loop"] + mean["io"])
    assert min(mean["compute"], mean["halo"], mean["io"]) > 0
    assert results["rate"]["value"] == pytest.approx(61 * 45 * 37e-6 / timers["loop"]["max"])


def test_series_has_the_start_the_reports_and_the_end(miniapp):
    run = miniapp(output_report_every=15)
    rows = run.series()
    assert list(rows[0])[:3] == ["step", "time", "mean_temperature"]
    assert [int(row["step"]) for row in rows] == [0, 15, 30, 37]
    assert float(rows[1]["time"]) == pytest.approx(15 * 2.5e-5)
    assert float(rows[-1]["mean_temperature"]) == run.results["observables"]["mean_temperature"]
    assert [int(row["step"]) for row in miniapp(output_report_every=0).series()] == [0, 37]


def test_xdmf_describes_the_snapshots(miniapp):
    run = miniapp(
        ranks=2,
        heat_cells="6 5 4",
        heat_spacing="1 2 3",
        heat_precision="single",
        output_snapshot_every=20,
    )
    grids = ElementTree.parse(run.folder / "snapshots.xdmf").findall("Domain/Grid/Grid")
    assert len(grids) == len(run.steps_of("snapshot")) == 3
    for grid in grids:
        assert grid.find("Topology").get("Dimensions") == "5 6 7"
        assert grid.findall("Geometry/DataItem")[1].text == "3 2 1"
        item = grid.find("Attribute/DataItem")
        assert (item.get("Dimensions"), item.get("Precision")) == ("4 5 6", "4")
        name, dataset = item.text.split(":")
        with h5py.File(run.folder / name) as file:
            assert (file[dataset].shape, file[dataset].dtype) == ((4, 5, 6), "float32")
            assert file.attrs["time"] == float(grid.find("Time").get("Value"))


def test_running_again_replaces_the_results_and_nothing_else(miniapp):
    first = miniapp(output_snapshot_every=10)
    (first.folder / "snapshot-mine.h5").write_text("")
    again = miniapp(run_steps=3)
    assert again.results["step"] == 3
    names = sorted(path.name for path in again.folder.iterdir())
    assert names == ["results.json", "series.csv", "set-aside-1", "snapshot-mine.h5"]


def test_a_folder_in_use_is_left_alone(miniapp):
    first = miniapp()
    descriptor = os.open(first.folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    second = miniapp(run_steps=3, code=1)
    os.close(descriptor)
    assert "another run" in second.message
    assert second.results == first.results


def test_an_unwritable_folder_is_found_before_the_first_step(miniapp, tmp_path):
    first = miniapp(checkpoint_every=10)
    before = {path.name: path.read_bytes() for path in first.folder.iterdir()}
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    line = launch_line(1, "case.ini", "run.steps=1e12", "output.directory=out", "--restart", "auto")
    first.folder.chmod(0o555)
    done = subprocess.run(
        unprivileged * (os.geteuid() == 0) + line,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
    )
    first.folder.chmod(0o755)
    assert done.returncode == 1
    assert "cannot write to the folder out: Permission denied" in done.stderr
    assert {path.name: path.read_bytes() for path in first.folder.iterdir()} == before


def test_the_heading_of_the_series_holds_no_formula(sph, tmp_path):
    names = ["=1+1", "+a", "-a", "@a", " =a", "\t-a", "'=1+1", "'a", "a=1"]
    with open(tmp_path / "sph.ini", "a") as file:
        file.writelines(f"[probe.{name}]\nkind = front\n" for name in names)
    more = ["probe.b\n+1.kind=front", "checkpoint.every=1"]
    run = sph(*more)
    cells = [f"'{name}" for name in names[:-2]] + ["'a", "a=1", "b +1"]
    assert list(run.series()[0])[-len(cells) :] == cells
    assert set(names) < set(run.observables)

    # A heading that has no guards gets them, and keeps its columns.
    series = run.folder / "series.csv"
    guarded = series.read_text()
    series.write_text(re.sub(r",'(\s*[-=+@])", r",\1", guarded))
    for steps in (1, 2):
        run = sph(*more, "--restart", "auto", run_steps=steps)
        assert series.read_text().startswith(guarded)
        assert run.column("'=1+1")[-1] == run.observables["=1+1"]
