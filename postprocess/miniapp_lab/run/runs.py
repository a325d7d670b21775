"""One attempt of a study. Whoever starts it writes its exit code beside its results."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..analyse.problem import mismatch
from ..errors import INVALID, Refusal, TooLarge
from ..read.files import NOTE, read_ends, read_text
from ..read.results import Results, read_results

State = Literal["valid", "invalid", "failed", "mismatched", "unfinished", "interrupted"]
LOG, EXIT_CODE, JOB = "log.txt", "exit-code", "job"
INTERRUPTED = "interrupted"  # in place of an exit code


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
        return read_text(self.folder / JOB, NOTE) if (self.folder / JOB).exists() else None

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
    code = read_text(folder / EXIT_CODE, NOTE).strip()
    if not re.fullmatch(r"-?[0-9]{1,9}", code):
        return Run(folder, ranks, "interrupted" if code == INTERRUPTED else "failed", code[:200])
    if int(code) != 0:
        log = read_ends(folder / LOG) if (folder / LOG).exists() else ""
        cause = f"exit code {code}: {own_message(log):.1000}"
        return Run(folder, ranks, "invalid" if int(code) == INVALID else "failed", cause)

    try:
        results = read_results(folder / "results.json")
    except TooLarge:
        raise
    except (Refusal, FileNotFoundError) as error:
        return Run(folder, ranks, "failed", str(error))
    if not results.valid:
        return Run(folder, ranks, "invalid", f"it failed {', '.join(results.failed_checks)}")
    if results.ranks != ranks:
        return Run(folder, ranks, "failed", f"the launcher started {results.ranks} ranks")
    if not results.finished or results.rate <= 0:
        return Run(folder, ranks, "failed", "it stopped early, or took no steps")
    return Run(folder, ranks, "valid", results=results)


def held_against_the_first(runs: list[Run]) -> list[Run]:
    """A valid run of another problem, build or device than the first loses its results."""
    first = next((run for run in runs if run.results), None)

    def held(run: Run) -> Run:
        if (
            first
            and first.results
            and run.results
            and (why := mismatch(run.results, first.results))
        ):
            return Run(run.folder, run.ranks, "mismatched", f"unlike in {first.name}, {why}")
        return run

    return list(map(held, runs))
