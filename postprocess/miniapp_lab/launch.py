"""Running miniapp on this machine: once, or for all the runs that a study lacks."""

import os
import shlex
import subprocess
import time
from datetime import timedelta

from .errors import BAD_INPUT, Refusal
from .study import EXIT_CODE, LOG, Run, Study, own_message, read_run
from .words import counted


def environment() -> dict[str, str]:
    """Left alone, one rank of the CPU build would take all cores, and leave nothing to gain."""
    return {"OMP_NUM_THREADS": "1", **os.environ}


def run_alone(line: list[str]) -> tuple[int, str]:
    """Without a launcher. Returns the exit code, and the message that goes with a failure."""
    done = subprocess.run(
        line, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    return done.returncode, own_message(done.stderr)


def refuse_bad_input(study: Study) -> None:
    """Once, before any run. Other failures may be this machine's alone, as on a login node."""
    folder = f"output.directory={study.folder}"
    line = [*study.arguments(), folder, "--dry-run", "--ranks", str(study.ranks[0])]
    code, error = run_alone(line)
    if code == BAD_INPUT:
        raise Refusal(error)


class Progress:
    def __init__(self, total: int) -> None:
        self.total, self.done, self.began = total, 0, time.monotonic()

    def show(self, run: Run) -> None:
        self.done += 1
        elapsed = timedelta(seconds=round(time.monotonic() - self.began))
        print(f"[{self.done}/{self.total}, {elapsed}] {run.name}: {run.outcome}", flush=True)


def run_here(study: Study) -> None:
    """Repeats go round the rank counts, so that a slow spell does not hit one count alone."""
    runs = study.runs()
    missing = {ranks: study.missing(ranks, runs) for ranks in study.ranks}
    order = [ranks for turn in range(study.repeats) for ranks in missing if turn < missing[ranks]]
    print(f"{study.label}: {counted(len(order), 'run')} to make", flush=True)

    progress = Progress(len(order))
    for ranks in order:
        folder = study.add_run(ranks)
        line = [*shlex.split(study.launcher), "-n", str(ranks), *study.command(folder)]
        with open(folder / LOG, "w") as log:
            done = subprocess.run(
                line, env=environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        (folder / EXIT_CODE).write_text(f"{done.returncode}\n")
        progress.show(read_run(folder))
