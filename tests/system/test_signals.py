"""Signals from a terminal or a limit stop a run with a checkpoint."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import EXE, ROOT, launch_line, needs_cpu
from test_kill import wait_for
from test_restart import assert_goes_on_as_if_unbroken

ENDLESS = ["case.ini", "run.steps=1e12", "output.directory=out"]
INTERRUPTS = [signal.SIGINT, signal.SIGHUP, signal.SIGXCPU]


@contextlib.contextmanager
def started(place, line, ignored=(), **options):
    """In a process group of its own, as a shell starts a job."""

    def prepare():
        for number in INTERRUPTS:
            signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)

    with subprocess.Popen(
        line,
        cwd=place,
        preexec_fn=prepare,
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for_rows(process, place, more=2):
    def rows():
        path = place / "out/series.csv"
        return path.read_text().count("\n") if path.exists() else 0

    wanted = rows() + more
    wait_for(process, lambda: rows() >= wanted)


def last_step(place):
    return json.loads((place / "out/results.json").read_text())["step"]


@pytest.mark.parametrize("number", INTERRUPTS)
def test_an_interrupt_stops_with_a_checkpoint(miniapp, tmp_path, number):
    """It also ends the program that reads the output, as in `miniapp | tee`."""
    with started(tmp_path, launch_line(1, *ENDLESS), stdout=subprocess.PIPE) as process:
        wait_for_rows(process, tmp_path)
        os.killpg(process.pid, number)
        process.stdout.close()
        assert process.wait(120) == 75
    assert_goes_on_as_if_unbroken(miniapp, last_step(tmp_path))


def test_interrupts_that_were_ignored_stay_so(miniapp, tmp_path):
    with started(tmp_path, launch_line(1, *ENDLESS), ignored=INTERRUPTS) as process:
        wait_for_rows(process, tmp_path)
        for number in INTERRUPTS:
            process.send_signal(number)
        wait_for_rows(process, tmp_path, more=5)
        process.terminate()
        assert process.wait(120) == 75


def full_pipe():
    """A program that prints to it waits for ever."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writer, b"x")
    os.set_blocking(writer, True)
    return reader, writer


def catches(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (number - 1) & 1


def test_a_second_ctrl_c_ends_a_run_that_is_stuck(miniapp, tmp_path):
    reader, writer = full_pipe()
    line = launch_line(1, *ENDLESS)
    with started(tmp_path, line, stdout=writer, stderr=subprocess.PIPE) as process:
        wait_for(process, lambda: catches(process, signal.SIGXCPU))
        process.send_signal(signal.SIGINT)
        assert any(b"Ctrl-C again" in said for said in process.stderr)
        time.sleep(0.1)
        assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT
    os.close(reader)
    os.close(writer)


def test_ctrl_c_during_the_set_up_takes_back_an_overwrite(miniapp, tmp_path):
    """Held at its warning that the checkpoint had another source."""
    first = miniapp(checkpoint_every=10)
    other = miniapp(out="other", checkpoint_every=37).path_of("checkpoint", 37)
    reader, writer = full_pipe()
    line = launch_line(1, *ENDLESS, "heat.source=1", "--restart", other, "--overwrite")
    with started(tmp_path, line, stderr=writer) as process:
        wait_for(process, lambda: catches(process, signal.SIGUSR1))
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT
    os.close(reader)
    os.close(writer)
    assert first.steps_of("checkpoint") == [30, 37]


@needs_cpu
@pytest.mark.skipif(Path(EXE) != ROOT / "build/cpu/miniapp", reason="is about the usual build")
def test_the_local_script_stops_its_run_in_good_order(miniapp, tmp_path):
    """mpirun would end with 1, had it got the signal itself. In turn, since the script builds."""
    line = [ROOT / "jobs/local.sh", *ENDLESS, "--restart", "auto"]
    for ranks, number in [(1, signal.SIGINT), (2, signal.SIGINT), (2, signal.SIGHUP)]:
        env = os.environ | {"MINIAPP_BACKEND": "cpu", "MINIAPP_RANKS": str(ranks)}
        with started(tmp_path, line, env=env) as process:
            wait_for_rows(process, tmp_path, more=5)
            os.killpg(process.pid, number)
            assert process.wait(120) == 75
        assert (tmp_path / f"out/checkpoint-{last_step(tmp_path):09d}.h5").exists()
