"""A study's folder: study.json says what is measured, and ranks-N/run-K holds one attempt.

Whoever starts a run writes its exit code beside its results. Attempts that failed are kept, so a
machine that fails now and then cannot hide behind the runs that went well.
"""

import fcntl
import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from .errors import INVALID, Refusal
from .results import Json, Results, read_json, read_results

State = Literal["valid", "invalid", "failed", "unfinished"]
DESCRIPTION = "study.json"
LOG, EXIT_CODE, JOB = "log.txt", "exit-code", "job"
RUN_FOLDER = re.compile(r"ranks-(\d+)/run-(\d+)")


@dataclass(frozen=True)
class Run:
    folder: Path
    ranks: int
    state: State
    cause: str = ""
    results: Results | None = None  # of a valid run only

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"

    @property
    def job(self) -> str | None:
        return (self.folder / JOB).read_text() if (self.folder / JOB).exists() else None

    @property
    def outcome(self) -> str:
        if not self.results:
            return f"{self.state}: {self.cause}"
        return f"{self.results.seconds:.3g} s, {self.results.rate:.5g} {self.results.unit}"


def own_message(log: str) -> str:
    """miniapp's error among the launcher's lines, or else the first line with words."""
    lines = [line.strip("\0") for line in log.splitlines() if any(map(str.isalpha, line))]
    errors = [line for line in lines if line.startswith("miniapp:") and ": warning" not in line]
    started = any(line.startswith("Workload:") for line in lines)
    return (errors or ([] if started else lines) or [f"see {LOG}"])[0].removeprefix("miniapp: ")


def read_run(folder: Path) -> Run:
    ranks = int(folder.parent.name.removeprefix("ranks-"))
    if not (folder / EXIT_CODE).exists():
        return Run(folder, ranks, "unfinished", "it is waiting, running, or was interrupted")
    code = (folder / EXIT_CODE).read_text().strip()
    if not code.lstrip("-").isdigit():
        return Run(folder, ranks, "failed", code)
    if int(code) != 0:
        cause = f"exit code {code}: {own_message((folder / LOG).read_text(errors='replace'))}"
        return Run(folder, ranks, "invalid" if int(code) == INVALID else "failed", cause)

    try:
        results = read_results(folder / "results.json")
    except (Refusal, FileNotFoundError) as error:
        return Run(folder, ranks, "failed", str(error))
    if not results.valid:
        return Run(folder, ranks, "invalid", f"it failed {', '.join(results.failed_checks)}")
    if results.ranks != ranks:
        return Run(folder, ranks, "failed", f"the launcher started {results.ranks} ranks")
    if not results.finished or results.rate <= 0:
        return Run(folder, ranks, "failed", "it stopped early, or took no steps")
    return Run(folder, ranks, "valid", results=results)


@dataclass
class Study:
    folder: Path
    label: str
    mode: str
    input: str
    input_text: str
    overrides: list[str]
    exe: str
    exe_sha256: str
    launcher: str
    cores: int | None  # of the machine, if the runs were started on it directly
    repeats: int
    ranks: list[int]

    def runs(self) -> list[Run]:
        """By rank count, and then in the order of their making."""
        numbered = [
            (int(match[1]), int(match[2]), folder)
            for folder in self.folder.glob("ranks-*/run-*")
            if (match := RUN_FOLDER.fullmatch(f"{folder.parent.name}/{folder.name}"))
        ]
        return [read_run(folder) for _, _, folder in sorted(numbered)]

    def missing(self, ranks: int, runs: list[Run]) -> int:
        return max(self.repeats - sum(r.ranks == ranks and r.state == "valid" for r in runs), 0)

    def add_run(self, ranks: int) -> Path:
        parent = self.folder / f"ranks-{ranks:04d}"
        number = 1
        while (parent / f"run-{number}").exists():
            number += 1
        (parent / f"run-{number}").mkdir(parents=True)
        return parent / f"run-{number}"

    def unfinished(self) -> list[Run]:
        return [run for run in self.runs() if run.state == "unfinished"]

    def discard_interrupted(self) -> None:
        """Those of Slurm jobs may yet be finished."""
        for run in self.unfinished():
            if not run.job:
                shutil.rmtree(run.folder)

    def arguments(self) -> list[str]:
        """Of miniapp, but for the output folder. The user may turn file output on again."""
        quiet = ["output.snapshot_every=0", "checkpoint.every=0", "checkpoint.every_seconds=0"]
        return [self.exe, self.input, *quiet, *self.overrides, f"run.scaling={self.mode}"]

    def command(self, run: Path) -> list[str]:
        return [*self.arguments(), f"output.directory={run.resolve()}"]

    def save(self) -> None:
        fields = {"format_version": 1, **asdict(self)}
        del fields["folder"]
        unfinished = self.folder / f"{DESCRIPTION}.tmp"
        unfinished.write_text(json.dumps(fields, indent=2) + "\n")
        unfinished.replace(self.folder / DESCRIPTION)

    def continue_from(self, earlier: "Study", keep_label: bool) -> None:
        """Runs of different problems or programs must not share a curve."""
        for name, what in (
            ("mode", "mode"),
            ("input_text", "input file"),
            ("overrides", "list of overrides"),
            ("exe_sha256", "build of miniapp"),
        ):
            if getattr(self, name) != getattr(earlier, name):
                raise Refusal(f"{self.folder} holds a study with another {what}. Use a new --out.")
        if keep_label:
            self.label = earlier.label

    @contextmanager
    def claimed(self, keep_label: bool) -> Iterator[None]:
        """Within it, the folder describes this study, and no other process adds runs to it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.folder / ".lock", "w") as lock:
            with suppress(OSError):  # some parallel file systems cannot lock
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    text = f"another study is at work in {self.folder}. Wait for it."
                    raise Refusal(text) from None
            if (self.folder / DESCRIPTION).exists():
                self.continue_from(open_study(self.folder), keep_label)
            self.save()
            self.discard_interrupted()
            yield


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def open_study(folder: Path) -> Study:
    if not (folder / DESCRIPTION).exists():
        raise Refusal(
            f"{folder} has no {DESCRIPTION}. Give the --out folder of `miniapp-lab study`."
        )

    def parse(fields: Json) -> Study:
        names = Study.__dataclass_fields__.keys() - {"folder"}
        return Study(folder=folder, **{name: fields[name] for name in names})

    return read_json(folder / DESCRIPTION, parse)
