"""SIGKILL at any moment loses nothing. The seed chooses the moments, but timing blurs them."""

import contextlib
import ctypes
import fcntl
import os
import random
import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import SMALL_CASE, SMALL_TANK, launch_line

OUTPUT = "[output]\nreport_every = 1\nsnapshot_every = 2\n"
CASES = {
    "heat": SMALL_CASE + "initial = random\n",
    "md": "[run]\nworkload = md\n[md]\nlattice_cells = 4 4 6\nthermostat = langevin\n",
    "sph": SMALL_TANK + "velocity = 4 0\n[probe.front]\nkind = front\n",
}
MOMENTS = ["checkpoint", "snapshot", "stepping", "starting"]


def processes_of(session):
    """The launcher gives each rank a process group of its own, within its session."""
    found = []
    for pid in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
        with contextlib.suppress(ProcessLookupError):
            found += [pid] * (os.getsid(pid) == session)
    return found


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def wait_for(process, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, "the run ended by itself"
        assert time.monotonic() < deadline, "the run hangs"
        time.sleep(0.0003)


def newest_checkpoint(folder):
    return max((int(path.stem[-9:]) for path in folder.glob("checkpoint-*.h5")), default=0)


def stop_while_writing(process, folder, stem, draw):
    """Look only while the run stands still: a write can take less time than listing the folder."""
    pids = processes_of(process.pid)

    def stops_in_a_write():
        send(pids, signal.SIGCONT)
        time.sleep(draw.uniform(0, 0.003))
        send(pids, signal.SIGSTOP)
        return any(folder.glob(f"{stem}-*.tmp"))

    wait_for(process, stops_in_a_write)


def run_and_kill(folder, ranks, moment, draw):
    keys = ["run.steps=1e12", "checkpoint.every=3", f"output.directory={folder}"]
    keys.append(f"parallel.transport={draw.choice(['auto', 'mpi'])}")
    line = launch_line(ranks, folder.parent / "case.ini", *keys, "--restart", "auto")
    # Killed, MPI leaves its scratch files behind.
    scratch = dict.fromkeys(["TMPDIR", "OMPI_MCA_btl_vader_backing_directory"], str(folder.parent))
    saved = newest_checkpoint(folder)
    with subprocess.Popen(
        line, env={**os.environ, **scratch}, stdin=subprocess.DEVNULL, start_new_session=True
    ) as process:
        try:
            if moment != "starting":
                wait_for(process, lambda: newest_checkpoint(folder) > saved)
            if moment in ("starting", "stepping"):
                time.sleep(draw.uniform(0, 0.6 if moment == "starting" else 0.05))
            else:
                stop_while_writing(process, folder, moment, draw)
        finally:
            process.send_signal(signal.SIGSTOP)  # so that it starts no more ranks
            send(processes_of(process.pid), signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL

    descriptor = os.open(folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)  # until the root is gone
    os.close(descriptor)
    assert newest_checkpoint(folder) >= saved


def snapshots_in(folder):
    """All their data, but for the ranks that held the particles."""
    found = {}
    for path in folder.glob("snapshot-*.h5"):
        with h5py.File(path) as file:
            found[path.name] = {name: file[name][...].tobytes() for name in file if name != "rank"}
    return found


def frames_in(folder):
    frames = []
    for path in sorted(folder.glob("trajectory-*.h5md")):
        with h5py.File(path) as file:
            position = file["particles/trajectory/position"]
            values = map(np.ndarray.tobytes, position["value"][...])
            frames += zip(position["step"][...], values, strict=True)
    return frames


def indexed_in(folder):
    items = ElementTree.parse(folder / "snapshots.xdmf").findall(".//Attribute/DataItem")
    return {item.text.split(":")[0] for item in items}


@pytest.mark.parametrize("workload", CASES)
@pytest.mark.parametrize(
    ("seed", "kills"),
    [(0, 5), *(pytest.param(seed, 14, marks=pytest.mark.long) for seed in range(1, 25))],
)
def test_killed_runs_end_as_the_unbroken_one(miniapp, tmp_path, workload, seed, kills):
    """The long ones are 1008 kills in all."""
    (tmp_path / "case.ini").write_text(CASES[workload] + OUTPUT)
    folder, draw = tmp_path / "out", random.Random(f"{workload} {seed}")
    folder.mkdir()
    moments = MOMENTS + ["trajectory"] * (workload == "md")
    survivors = []
    for kill in range(kills):
        run_and_kill(folder, draw.randint(1, 3), moments[kill % len(moments)], draw)
        snapshots = snapshots_in(folder)
        assert indexed_in(folder) <= set(snapshots)
        assert {
            f"snapshot-{step:09d}.h5" for step in range(0, newest_checkpoint(folder), 2)
        } <= indexed_in(folder)
        survivors = [*survivors[-2:], (snapshots, frames_in(folder))]

    saved = newest_checkpoint(folder)
    steps = saved + 11
    resumed = miniapp("--restart", "auto", ranks=2, run_steps=steps)
    unbroken = miniapp(out="unbroken", run_steps=steps)
    assert (resumed.results["first_step"], resumed.digest) == (saved, unbroken.digest)
    assert list(resumed.column("step")) == list(range(steps + 1))
    for name in ("series.csv", "snapshots.xdmf"):
        assert (folder / name).read_text() == (unbroken.folder / name).read_text()
    assert not list(folder.glob("*.tmp"))
    assert not list(folder.glob("set-aside-*/checkpoint-*"))

    snapshots, frames = snapshots_in(unbroken.folder), frames_in(unbroken.folder)
    assert len(frames) == len(snapshots) * (workload == "md")
    assert (snapshots_in(folder), frames_in(folder)) == (snapshots, frames)
    for early_snapshots, early_frames in survivors:
        assert early_snapshots == {name: snapshots[name] for name in early_snapshots}
        assert early_frames == frames[: len(early_frames)]
    for aside in folder.glob("set-aside-*"):  # what the killed runs wrote past their checkpoints
        assert all(snapshots.get(name, data) == data for name, data in snapshots_in(aside).items())


def test_a_semaphore_that_a_killed_run_held_does_not_hang_the_next(miniapp):
    """Open MPI names it after the file alone, so no other test may save this step."""
    libc, name = ctypes.CDLL(None), b"/OMPIO_checkpoint-000007919.h5.tmp"
    libc.sem_open.restype = ctypes.c_void_p
    assert libc.sem_open(name, os.O_CREAT, 0o644, 0)
    try:
        run = miniapp("output.hints=a=b", heat_cells="4 4", run_steps=7919, checkpoint_every=7919)
    finally:
        libc.sem_unlink(name)
    assert run.steps_of("checkpoint") == [7919]
