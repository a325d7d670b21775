"""Running miniapp on this machine: once, or for all the runs that a study lacks."""

import os
import re
import shlex
import subprocess
import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import BAD_INPUT, Refusal
from ..read.files import checksum
from ..words import counted, ranks_text
from .runs import EXIT_CODE, LOG, Run, own_message, read_run
from .study import Study

READS = re.compile(r"^Reads: +(.+?) = (.*)$", re.MULTILINE)
CHANGED = "has changed since the study began. Put it back, or use a new --out."


def environment() -> dict[str, str]:
    """Left alone, one rank of the CPU build would take all cores, and leave nothing to gain."""
    return {"OMP_NUM_THREADS": "1", **os.environ}


def run_alone(line: list[str]) -> tuple[int, str]:
    """Without a launcher. Returns the exit code, and the output or the message of a failure."""
    try:
        done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise Refusal(f"{line[0]} cannot be run here: {error.strerror}. Check --exe.") from error
    if done.returncode:
        return done.returncode, own_message(done.stderr.decode(errors="replace"))
    return 0, os.fsdecode(done.stdout)


def run_on_ranks(launcher: str, ranks: int, command: list[str], folder: Path) -> int:
    """Returns the exit code. The output goes to the folder's log."""
    line = [*shlex.split(launcher), "-n", str(ranks), *command]
    with open(folder / LOG, "w") as log:
        return subprocess.call(
            line, env=environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )


def _dry_run(study: Study, ranks: int) -> tuple[int, str]:
    with TemporaryDirectory() as empty:
        return run_alone([*study.command(Path(empty)), "--dry-run", "--ranks", str(ranks)])


def files_read(study: Study) -> dict[str, Path]:
    """By key, as miniapp lists them. Bad input is refused here, before any run."""
    code, text = _dry_run(study, study.ranks[0])
    if code == BAD_INPUT:
        raise Refusal(text)
    if code:
        raise Refusal(
            f"{study.exe} --dry-run, which lists the files to copy, ended with exit code {code}: "
            f"{text}\nStart the study where that works. It needs no GPU."
        )
    return {key: Path(path) for key, path in READS.findall(text)}


def refuse_impossible_ranks(study: Study) -> None:
    """Before any run, and not after hours in a queue. files_read() has tried the first count."""
    tried = {ranks: _dry_run(study, ranks) for ranks in study.ranks[1:]}
    if bad := [ranks for ranks, (code, _) in tried.items() if code]:
        raise Refusal(
            f"the input cannot run on {ranks_text(*bad)}, so no run was started. "
            f"Change --ranks or the input. On {bad[0]}: {tried[bad[0]][1]}"
        )


def refuse_changed_files(study: Study) -> None:
    for path, sha256 in study.checksums().items():
        if checksum(path) != sha256:
            raise Refusal(f"{path} {CHANGED}")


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
        refuse_changed_files(study)
        folder = study.add_run(ranks)
        code = run_on_ranks(study.launcher, ranks, study.command(folder), folder)
        (folder / EXIT_CODE).write_text(f"{code}\n")
        progress.show(read_run(folder))
