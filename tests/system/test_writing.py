"""Writing behind the steps, on disks that are slow, full or broken, and what it costs."""

import contextlib
import errno
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from atoms import Atoms, shaken_crystal
from conftest import EXE, MPIEXEC, launch_line, too_slow_sanitized
from file_format import seal
from test_kill import CASES, frames_in, indexed_in, processes_of, send, snapshots_in, wait_for

RESUME = ("--restart", "auto")
FRAMES = {"md_lattice_cells": "4 4 6", "output_snapshot_every": 5, "checkpoint_every": 10}
needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


def mishap(**variables):
    """The environment for mishaps.c."""
    library = Path(EXE).parent / "tests/libmishaps.so"
    assert library.exists()
    asan = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    named = {f"MISHAP_{name.upper()}": str(value) for name, value in variables.items()}
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": asan, **named}


@contextlib.contextmanager
def started(tmp_path, ranks, *arguments, env=None):
    scratch = dict.fromkeys(["TMPDIR", "OMPI_MCA_btl_vader_backing_directory"], str(tmp_path))
    with subprocess.Popen(
        launch_line(ranks, *arguments, "output.directory=out"),
        cwd=tmp_path,
        env={**os.environ, **scratch, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            send(processes_of(process.pid), signal.SIGKILL)


def names(folder, pattern):
    return sorted(path.name for path in folder.glob(pattern))


def arrays_in(path):
    with h5py.File(path) as file:
        return {name: dataset[...].tobytes() for name, dataset in file.items()}


def checksums_in(path):
    with h5py.File(path) as file:
        return [item.attrs["checksum"] for item in (file, *file.values())]


def frame_steps(folder):
    return [step for step, _ in frames_in(folder)]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("workload", "keys"),
    [
        ("heat", ["heat.cells=1700 1900"]),
        ("md", ["md.lattice_cells=11"]),
        ("sph", ["sph.spacing=0.01"]),
    ],
)
def test_the_background_writes_what_the_foreground_does(miniapp, tmp_path, workload, keys):
    """Each is large enough for several windows."""
    (tmp_path / "case.ini").write_text(CASES[workload])
    keys = [*keys, "run.steps=3", "output.snapshot_every=2", "checkpoint.every=2"]
    behind = miniapp(*keys, *["parallel.decomposition=2 1"] * (workload == "heat"), ranks=2)
    front = miniapp(*keys, out="front", checkpoint_background="no")
    assert [run.results["writes"]["in_background"] for run in (behind, front)] == [2, 0]
    assert (
        behind.results["timers"]["io_hidden"]["max"]
        > front.results["timers"]["io_hidden"]["max"]
        == 0
    )
    assert snapshots_in(behind.folder) == snapshots_in(front.folder)
    assert frames_in(behind.folder) == frames_in(front.folder)
    assert arrays_in(behind.path_of("checkpoint", 2)) == arrays_in(front.path_of("checkpoint", 2))
    for path in (behind.path_of("checkpoint", 2), behind.path_of("snapshot", 2)):
        written = checksums_in(path)
        seal(path)
        assert checksums_in(path) == written


def test_steps_go_on_and_nothing_counts_until_the_last_rank_has_flushed(miniapp, tmp_path):
    folder, gate = tmp_path / "out", tmp_path / "gate"
    keys = ["run.steps=300", "checkpoint.every=100", "checkpoint.keep=1", "output.report_every=1"]
    slow = mishap(call="fsync", file="checkpoint-000000200", rank=1, gate=gate)
    with started(tmp_path, 2, "case.ini", *keys, env=slow) as process:
        wait_for(process, gate.with_suffix(".reached").exists)
        wait_for(process, lambda: "\n300," in (folder / "series.csv").read_text())
        held = ["checkpoint-000000100.h5", "checkpoint-000000200.h5.tmp"]
        assert names(folder, "checkpoint*") == held
        assert not (folder / "results.json").exists()
        gate.touch()
        assert process.wait(120) == 0
    assert names(folder, "checkpoint*") == ["checkpoint-000000300.h5"]


def test_the_report_says_when_the_disk_limits_the_run(miniapp, tmp_path):
    gate = tmp_path / "gate"
    keys = ["run.steps=3", "checkpoint.every=1", "output.report_every=1", "heat.cells=4 4"]
    slow = mishap(call="fsync", file="checkpoint-000000001", gate=gate)
    with started(tmp_path, 1, "case.ini", *keys, env=slow) as process:
        wait_for(process, gate.with_suffix(".reached").exists)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        gate.touch()
        assert "The disk limits this run" in process.communicate(timeout=120)[0]
    assert "limits" not in miniapp(out="once", checkpoint_every=20).stdout


@pytest.mark.parametrize(
    ("call", "file", "rank", "cause", "background"),
    [
        ("pwrite", "checkpoint-000000020", 1, errno.ENOSPC, "auto"),
        ("pwrite", "checkpoint-000000020", 0, errno.ENOSPC, "auto"),
        ("pwrite", "checkpoint-000000020", 1, errno.ENOSPC, "no"),
        ("fsync", "checkpoint-000000020", 2, errno.EDQUOT, "auto"),
        ("pwrite", "snapshot-000000015", 2, errno.EIO, "auto"),
        ("fsync", "trajectory-000000015", 1, errno.EIO, "auto"),
    ],
)
def test_a_failed_write_ends_all_ranks_and_loses_nothing(md, call, file, rank, cause, background):
    folder = md(run_steps=10, checkpoint_keep=1, **FRAMES).folder
    saved = (folder / "checkpoint-000000010.h5").read_bytes()
    broken = mishap(call=call, file=file, rank=rank, errno=cause)
    keys = {"run_steps": 40, "checkpoint_background": background}
    run = md(*RESUME, ranks=3, code=1, env=broken, **keys)
    assert re.search(f"cannot write out/{file}.*: {os.strerror(cause)}. .* --restart", run.message)
    assert run.results is None
    assert names(folder, "checkpoint*.h5") == ["checkpoint-000000010.h5"]
    assert (folder / "checkpoint-000000010.h5").read_bytes() == saved
    assert md(*RESUME, **keys).results["first_step"] == 10
    assert frame_steps(folder) == list(range(0, 41, 5))


@too_slow_sanitized
@pytest.mark.parametrize("form", ["lammps", "extxyz"])
def test_a_dump_without_its_rows_is_known_as_ours(md, form):
    keys = {**FRAMES, "md_dump": form, "run_steps": 5}
    full = mishap(call="pwrite", file="dump-000000005", errno=errno.ENOSPC)
    run = md(code=1, env=full, **keys)
    assert os.strerror(errno.ENOSPC) in run.message
    assert not names(run.folder, "dump*.tmp")


def test_a_run_that_breaks_down_in_a_step_completes_the_write_before_it(md, tmp_path):
    """A cube of atoms shrinks until they have too many neighbours."""
    position = (np.indices((21, 21, 21)).reshape(3, -1).T - 10) * 0.225
    Atoms(np.full(3, -10.0), np.full(3, 20.0), position, -22 * position).write(tmp_path / "a")
    keys = {"md_sigma": 1e-3, "md_cutoff": 2.5, "md_skin": 0.3, "md_rdf_every": 0}
    run = md(md_data_file="a", run_steps=9, output_snapshot_every=5, code=3, **keys)
    assert "at step 1, atom" in run.message
    assert (run.steps_of("snapshot"), frame_steps(run.folder)) == ([0], [0])


def test_a_copy_that_does_not_fit_is_not_made(miniapp, tmp_path):
    (tmp_path / "meminfo").write_text("MemAvailable: 20 kB\n")
    keys = {"ranks": 2, "checkpoint_every": 10, "env": mishap(meminfo=tmp_path / "meminfo")}
    run = miniapp(**keys)
    assert run.stderr.count("does not fit in the host's memory, so the steps wait") == 1
    assert (run.results["writes"]["in_background"], run.steps_of("checkpoint")) == (0, [30, 37])
    assert "does not fit" in miniapp(out="b", code=1, checkpoint_background="yes", **keys).message


def test_on_nfs_the_steps_wait_and_no_page_holds_both_data_and_structure(md):
    run = md(ranks=2, run_steps=20, env=mishap(file_system="0x6969"), **FRAMES)
    assert run.stderr.count("is on NFS") == 1
    assert run.results["writes"]["in_background"] == 0
    with h5py.File(run.path_of("checkpoint", 20)) as file:
        assert {dataset.id.get_offset() % 65536 for dataset in file.values()} == {0}
    assert frame_steps(run.folder) == [0, 5, 10, 15, 20]


def test_large_files_are_striped_on_lustre_unless_the_input_says_otherwise(md):
    def stripes(*hints):
        keys = {"md_lattice_cells": 21, "output_snapshot_every": 1}
        run = md(*hints, env=mishap(file_system="0x0bd00bd0"), **keys)
        return dict(re.findall(r"stripes of out/([a-z]+).*: (\w+)", run.stderr))

    assert stripes() == {"trajectory": "2"}
    assert stripes("output.hints=a=b striping_factor=7") == {"trajectory": "7", "snapshot": "7"}
    assert "NAME=VALUE" in md("output.hints=striping_factor 7", code=2).message


def test_on_a_signal_the_checkpoint_comes_first_and_the_frame_is_made_up_for(md, tmp_path):
    folder, gate = tmp_path / "out", tmp_path / "gate"
    keys = ["md.lattice_cells=4", "output.snapshot_every=1"]
    slow = mishap(call="fsync", file="snapshot-000000001", gate=gate)
    line = ["md.ini", *keys, "run.steps=9", "run.max_walltime=1e-9"]
    with started(tmp_path, 1, *line, env=slow) as process:
        wait_for(process, gate.with_suffix(".reached").exists)
    assert names(folder, "*.h5") == ["checkpoint-000000001.h5", "snapshot-000000000.h5"]
    md(*keys, *RESUME, run_steps=3)
    unbroken = md(*keys, out="unbroken", run_steps=3).folder
    assert (snapshots_in(folder), frames_in(folder)) == (
        snapshots_in(unbroken),
        frames_in(unbroken),
    )


def test_a_job_has_one_trajectory_which_a_kill_leaves_as_of_its_checkpoint(md, tmp_path):
    folder, gate = tmp_path / "out", tmp_path / "gate"
    keys = ["md.lattice_cells=4", "output.snapshot_every=1", "checkpoint.every=30", "run.steps=80"]
    slow = mishap(call="fsync", file="snapshot-000000075", gate=gate)
    with started(tmp_path, 2, "md.ini", *keys, env=slow) as process:
        wait_for(process, gate.with_suffix(".reached").exists)
    assert names(folder, "*.h5md*") == ["trajectory-000000060.h5md"]
    assert len(indexed_in(folder)) == 75
    unbroken = md(*keys, out="unbroken").folder
    assert names(unbroken, "*.h5md*") == ["trajectory-000000080.h5md"]
    assert frames_in(folder) == frames_in(unbroken)[:61]

    for path in folder.glob("snapshot-00000000*.h5"):
        path.unlink()
    md(*keys, *RESUME)
    assert frames_in(folder) == frames_in(unbroken)
    assert sorted(indexed_in(folder)) == names(folder, "snapshot-*")


def test_a_trajectory_that_is_removed_under_the_run_is_made_anew(md, tmp_path):
    folder, gate = tmp_path / "out", tmp_path / "gate"
    keys = ["md.lattice_cells=4", "output.snapshot_every=5", "checkpoint.every=10", "run.steps=30"]
    slow = mishap(call="fsync", file="snapshot-000000015", gate=gate)
    with started(tmp_path, 1, "md.ini", *keys, env=slow) as process:
        wait_for(process, gate.with_suffix(".reached").exists)
        (folder / "trajectory-000000010.h5md").unlink()
        gate.touch()
        assert process.wait(120) == 0
    assert frames_in(folder) == frames_in(md(*keys, out="unbroken").folder)


def test_ten_times_the_snapshots_cost_ten_times_the_bytes(md, tmp_path):
    def bytes_read_and_written(steps):
        keys = ["md.lattice_cells=3", "output.snapshot_every=1", f"run.steps={steps}"]
        line = launch_line(1, "md.ini", *keys, "checkpoint.every=10", f"output.directory={steps}")
        counting = ["sh", "-c", '"$@" && cat /proc/$$/io', "sh"]
        said = subprocess.check_output(counting + line, cwd=tmp_path, text=True)
        return sum(map(int, re.findall(r"[rw]char: (\d+)", said)))

    none, few, many = map(bytes_read_and_written, (0, 20, 200))
    assert 0 < many - none < 12 * (few - none)


def shares_read(tmp_path, path, *arguments):
    """By each of four ranks."""
    trace = ["strace", "-ff", "-o", "trace", "-e", "trace=read,pread64", "-P", path]
    line = [MPIEXEC, "-n", "4", *trace, EXE, *arguments]
    subprocess.run(line, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL, timeout=300)
    traces = (trace.read_text() for trace in tmp_path.glob("trace.*"))
    counts = [sum(map(int, re.findall(r" = (\d+)$", text, re.MULTILINE))) for text in traces]
    return [count / path.stat().st_size for count in counts if count]


@needs_strace
def test_a_restart_with_cuts_along_x_reads_each_byte_twice(miniapp, tmp_path):
    """Once for the checksum."""
    keys = ["heat.cells=800 600", "run.steps=1", "checkpoint.every=1"]
    path = miniapp(*keys).path_of("checkpoint", 1)
    shares = shares_read(tmp_path, path, "--restart", path, "parallel.decomposition=4 1")
    assert shares == pytest.approx([2 / 4] * 4, rel=0.1)


@needs_strace
def test_each_rank_reads_its_share_of_a_data_file(md, tmp_path):
    """To count its lines, to parse them, and for the hash, which goes in blocks of 1 MiB."""
    path = shaken_crystal((20, 20, 20), 1.7, speed=1).write(tmp_path / "a.data")
    shares = shares_read(tmp_path, tmp_path / path, "md.ini", f"md.data_file={path}", "--dry-run")
    assert shares == pytest.approx([3 / 4] * 4, rel=0.15)
