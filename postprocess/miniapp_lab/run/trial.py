"""The runs of an acceptance test: a probe, and then each case on every device alone and on all."""

import math
import re
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from ..errors import Refusal
from ..read.files import read_ends
from ..read.results import Probe, Results, read_probe, read_results
from .launch import run_alone, run_on_ranks
from .runs import LOG, own_message

FILLED, CPU_BYTES = 0.8, 64 * 2**20
MEMORY = re.compile(r"^Memory: +([\d.]+) (\w+)", re.MULTILINE)
UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
COMMON = "[output]\nreport_every = 0\n[checkpoint]\nevery_seconds = 0\n"


@dataclass(frozen=True)
class Case:
    name: str
    keys: str  # with its {side}
    dims: int
    least_side: int
    trial_steps: int

    def input(self, side: int) -> str:
        keys = self.keys.format(side=side)
        return f"[run]\nworkload = {self.name}\n{COMMON}[{self.name}]\n{keys}\n"


CASES = (
    Case("heat", "cells = {side} {side} {side}\ninitial = sine\nmode = 4", 3, 32, 8),
    Case("md", "lattice_cells = {side} {side} {side}\nrdf_every = 0", 3, 8, 20),
    Case("sgemm", "size = {side}", 2, 256, 1),
)


@dataclass(frozen=True)
class Launch:
    """One start of miniapp. `runs` are by rank if each was alone, and else at 0."""

    case: str
    stage: str  # trial, alone or together
    runs: dict[int, Results]
    failure: str


@dataclass(frozen=True)
class Trial:
    probe: Probe | None
    launches: list[Launch]


def _bytes_needed(exe: Path, case: Case, side: int, path: Path) -> float:
    path.write_text(case.input(side))
    code, text = run_alone([str(exe), str(path), f"output.directory={path.parent}/x", "--dry-run"])
    if code or not (found := MEMORY.search(text)):
        raise Refusal(f"{exe} --dry-run does not take {path}: {text:.1000}")
    return float(found[1]) * UNITS.get(found[2], 1)


def _write_input(exe: Path, case: Case, room: float, probe: Probe, slot: float, path: Path) -> None:
    """It fills the room, unless its steps would then be too few for a slot of so many seconds."""
    most = math.inf
    if case.name == "sgemm":
        most = (slot / 12 * probe.gflop_per_s["single"] * 1e9 / 2) ** (1 / 3)
    elif case.name == "md":
        room = min(room, slot / 2000 * probe.copy_gb_per_s * 1e9)
    side = 4 * case.least_side
    for _ in range(2):  # margins make the first guess too small
        fitting = side * (room / _bytes_needed(exe, case, side, path)) ** (1 / case.dims)
        side = max(int(min(fitting, most)), case.least_side)
    path.write_text(case.input(side))


@dataclass(frozen=True)
class Runner:
    exe: Path
    launcher: str
    ranks: int
    folder: Path

    def start(self, name: str, *arguments: str) -> str:
        """Returns the cause of a failure, if any."""
        (folder := self.folder.resolve() / name).mkdir()
        command = [str(self.exe), *arguments, f"output.directory={folder}"]
        print(f"{name} ...", flush=True)
        code = run_on_ranks(self.launcher, self.ranks, command, folder)
        return f"exit code {code}: {own_message(read_ends(folder / LOG)):.1000}" if code else ""

    def launch(self, case: Case, stage: str, steps: int) -> Launch:
        name, each = f"{case.name}-{stage}", stage != "together"
        arguments = [str(self.folder.resolve() / f"{case.name}.ini"), f"run.steps={steps}"]
        failure = self.start(name, *arguments, *["--each"] * each)
        folders = [f"rank-{rank}" for rank in range(self.ranks)] if each else [""]
        paths = [self.folder / name / folder / "results.json" for folder in folders]
        runs = {rank: read_results(path) for rank, path in enumerate(paths) if path.exists()}
        whole = len(runs) == len(paths) and all(
            run.finished and run.ranks == (1 if each else self.ranks) for run in runs.values()
        )
        return Launch(case.name, stage, runs, failure or "its results are lacking" * (not whole))


def make_trial(runner: Runner, minutes: float, memory_bytes: float | None) -> Trial:
    """A few steps of each case tell how many fill the time. A case that fails goes no further."""
    end = time.monotonic() + 60 * minutes
    if failure := runner.start("probe", "--probe"):
        return Trial(None, [Launch("probe", "together", {}, failure)])
    probe = read_probe(runner.folder / "probe/probe.json")
    if len(probe.ranks) != runner.ranks:
        raise Refusal(f"{runner.launcher} started {len(probe.ranks)} ranks. Check --launcher.")
    room = FILLED * min(rank["free_bytes"] for rank in probe.ranks)
    room = min(room, memory_bytes or (CPU_BYTES if probe.backend == "cpu" else room))
    shares = len(CASES) * (1 + 1 / runner.ranks)
    slot = 60 * minutes / shares

    launches, overheads = [], 0.0
    for case in CASES:
        _write_input(runner.exe, case, room, probe, slot, runner.folder / f"{case.name}.ini")
        began = time.monotonic()
        launches.append(runner.launch(case, "trial", case.trial_steps))
        overheads += 2 * (time.monotonic() - began)
    slot = max((end - time.monotonic() - overheads) / shares, slot / 4)

    sound = [
        (case, trial) for case, trial in zip(CASES, launches, strict=True) if not trial.failure
    ]
    for stage in ("alone", "together"):
        for case, trial in sound:
            pace = median(run.timers["compute"].max / run.steps for run in trial.runs.values())
            launches.append(runner.launch(case, stage, max(round(slot / pace), case.trial_steps)))
    return Trial(probe, launches)
