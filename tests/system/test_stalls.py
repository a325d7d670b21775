"""A job that stalls ends, and says whom it waited for."""

import os
import re
import signal
import socket
import time
from pathlib import Path

import pytest
from conftest import EXE
from test_kill import CASES, processes_of, send, wait_for
from test_writing import RESUME, mishap, names, started

HOST = socket.gethostname()
FOR_EVER = ["case.ini", "run.steps=1e12", "output.report_every=50", "run.stall_timeout=3"]


def rows_in(folder):
    path = folder / "series.csv"
    return path.read_text().count("\n") if path.exists() else 0


def pid_of(process, rank):
    mark = f"\0OMPI_COMM_WORLD_RANK={rank}\0".encode()
    (pid,) = (
        pid
        for pid in processes_of(process.pid)
        if mark in b"\0" + Path(f"/proc/{pid}/environ").read_bytes()
    )
    return pid


def last_words(process):
    said = process.communicate(timeout=120)[1]
    assert process.returncode == 1, said
    return re.findall("miniapp: (?!warning).*", said)


@pytest.mark.parametrize(
    ("workload", "frozen", "transport"), [("heat", 1, "mpi"), ("md", 0, "peer")]
)
def test_a_frozen_rank_is_named(tmp_path, workload, frozen, transport):
    (tmp_path / "case.ini").write_text(CASES[workload])
    with started(tmp_path, 3, *FOR_EVER, f"parallel.transport={transport}") as process:
        wait_for(process, lambda: rows_in(tmp_path / "out") > 2)
        os.kill(pid_of(process, frozen), signal.SIGSTOP)
        (said,) = last_words(process)
    assert f"Rank {frozen} on {HOST} did not arrive" in said
    assert re.search(r"waits for .*, in phase \w+ after step [1-9]", said)
    assert len(names(tmp_path / "out", "stall-*/rank-*.txt")) == 2


def test_a_stuck_write_is_named_and_loses_nothing(miniapp, tmp_path):
    stuck = mishap(call="fsync", file="checkpoint-000000020", rank=1, gate=tmp_path / "never")
    with started(tmp_path, 3, *FOR_EVER, "checkpoint.every=10", env=stuck) as process:
        (said,) = last_words(process)
    assert f"Rank 1 on {HOST} is stuck in a write, in phase io after step 30" in said
    assert miniapp(*RESUME).results["first_step"] == 10


def test_a_rank_that_is_stuck_in_its_own_work_is_named(miniapp, tmp_path):
    stuck = mishap(call="fsync", file="series.csv", gate=tmp_path / "never")
    with started(tmp_path, 2, *FOR_EVER, env=stuck) as process:
        (said,) = last_words(process)
    assert f"Rank 0 on {HOST} did not arrive: it is stuck in its own work" in said
    assert f"Rank 1 on {HOST} waits for the other ranks, in phase" in said, said


def test_without_notes_it_says_that_it_cannot_tell(miniapp, tmp_path):
    with started(tmp_path, 2, *FOR_EVER) as process:
        wait_for(process, lambda: rows_in(tmp_path / "out") > 2)
        os.kill(pid_of(process, 0), signal.SIGSTOP)
        (tmp_path / "out").rename(tmp_path / "moved")
        (tmp_path / "out").touch()
        (said,) = last_words(process)
    assert re.search(f"Rank 1 on {HOST} waits for .* cannot tell more", said)


def test_with_each_a_rank_that_has_finished_waits_for_a_slow_one_but_not_for_a_frozen_one(
    miniapp, tmp_path
):
    keys = ["case.ini", "--each", "run.stall_timeout=3"]
    slow = [EXE, *keys, "run.steps=1e12"]
    with started(tmp_path, 2, *keys, "output.directory=out", ":", "-n", 1, *slow) as process:
        wait_for(process, (tmp_path / "out/rank-0/results.json").exists)
        time.sleep(4.5)
        assert not names(tmp_path / "out", "*/stall-*")
        os.kill(pid_of(process, 2), signal.SIGSTOP)
        assert "waits for the other ranks" in last_words(process)[0]


def test_a_job_that_is_suspended_as_a_whole_has_not_stalled(miniapp, tmp_path):
    with started(tmp_path, 2, *FOR_EVER) as process:
        wait_for(process, lambda: rows_in(tmp_path / "out") > 2)
        ranks = [pid_of(process, rank) for rank in range(2)]
        send(ranks, signal.SIGSTOP)
        time.sleep(4)
        send(ranks, signal.SIGCONT)
        time.sleep(3)  # a watchdog that had barked would have ended it by now
        send(ranks, signal.SIGUSR1)
        assert process.wait(120) == 75
    assert not names(tmp_path / "out", "stall-*")
