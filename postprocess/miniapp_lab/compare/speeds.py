"""What became slower or faster between two runs, studies or benches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..analyse.findings import Finding
from ..analyse.problem import differences, same_platform, same_problem
from ..analyse.scaling import LOSSES, Point, Range, curve_of, range_of
from ..errors import INVALID, Refusal
from ..read.files import INPUT, read_text
from ..read.results import Results, read_results
from ..run.bench import TABLE
from ..run.study import DESCRIPTION, open_study
from ..words import ranks_text

BENCH_ROW = re.compile(r"^\| `(.*?)` \| (.*?) \| (.*?) \|", re.MULTILINE)


@dataclass
class Side:
    kind: str
    cases: dict[str, list[Results]] = field(default_factory=dict)  # the valid runs of each
    wrong: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    program: str = ""  # its SHA-256, if known


def _study(folder: Path) -> Side:
    curve = curve_of(open_study(folder), "")
    side = Side(f"{curve.study.mode} study", program=curve.study.exe_sha256)
    side.cases = {ranks_text(point.ranks): point.runs for point in curve.points}
    side.wrong = [run.name for run in curve.runs if run.state == "invalid"]
    side.wrong += ["digests that disagree"] * (not curve.digests_agree)
    side.failed = [ranks_text(n) for n in curve.study.ranks if ranks_text(n) not in side.cases]
    return side


def _bench(folder: Path) -> Side:
    """The folder keeps the runs of earlier benches too. The table is of the latest."""
    side, text = Side("bench"), read_text(folder / TABLE, INPUT)
    if not (repeats := re.search(r"one rank, (\d+) runs? of each case", text)):
        raise Refusal(f"{folder / TABLE} is not the table that miniapp-lab bench wrote.")
    for number, (name, rate, cause) in enumerate(BENCH_ROW.findall(text), 1):
        if rate == "failed":
            wrong = cause.startswith((f"exit code {INVALID}:", "the digests"))
            (side.wrong if wrong else side.failed).append(name)
            continue
        made = sorted(
            (int(path.name[4:]), path / "results.json")
            for case in folder.glob(f"{number}-*")
            if f"{name} ".startswith(f"{case.name.partition('-')[2]} ")
            for path in case.glob("run-*")
            if path.name[4:].isdigit()
        )
        if not made:
            raise Refusal(f"{folder} lacks the runs of {name}. Give the whole --out of the bench.")
        side.cases[name] = [read_results(path) for _, path in made[-int(repeats[1]) :]]
    return side


def _run(folder: Path) -> Side:
    run = read_results(folder / "results.json")
    if run.valid and run.rate <= 0:
        raise Refusal(f"the run in {folder} took no steps, so it has no speed.")
    return Side("run", {"Run": [run]}) if run.valid else Side("run", wrong=["Run"])


def read_side(folder: Path) -> Side:
    for name, read in ((DESCRIPTION, _study), (TABLE, _bench), ("results.json", _run)):
        if (folder / name).exists():
            return read(folder)
    raise Refusal(f"{folder} has no {DESCRIPTION}, {TABLE} or results.json to compare.")


@dataclass(frozen=True)
class Change:
    name: str
    old: list[Results]
    new: list[Results]
    tolerance: float

    @property
    def rates(self) -> tuple[Range, Range]:
        return range_of(run.rate for run in self.old), range_of(run.rate for run in self.new)

    @property
    def gain(self) -> float:
        old, new = self.rates
        return new.median / old.median - 1

    @property
    def verdict(self) -> str:
        """A change counts if it passes the tolerance, and the repeats' ranges lie apart."""
        old, new = self.rates
        if abs(self.gain) <= self.tolerance:
            return "same"
        return "slower" if new.max < old.min else "faster" if new.min > old.max else "noise"

    def cause(self) -> str:
        """The cost that changed most in the same direction."""
        old, new = (Point(runs[0].ranks, runs) for runs in (self.old, self.new))
        name = min(LOSSES, key=lambda name: self.gain * (new.cost(name) - old.cost(name)))
        return "computing" if name == "compute" else LOSSES[name]


def _of_speed(change: Change) -> Iterator[Finding]:
    old, new = change.rates
    text = f"{change.name}: {change.gain:+.1%}, from {old.median:.5g} to {new.median:.5g} "
    text += f"{change.new[0].unit}"
    facts = {"case": change.name, "change": change.gain}
    if change.verdict == "noise":
        text += ", but the repeats overlap, so they cannot tell. Make more."
        yield Finding("plain", text, "noise", facts)
    elif change.verdict != "same":
        text += f". It is {change.verdict}, and what changed most is {change.cause()}."
        yield Finding("warning" if change.gain < 0 else "good", text, change.verdict, facts)


def _of_answer(change: Change, same_program: bool) -> Iterator[Finding]:
    old, new = change.old[0], change.new[0]
    weak = old.input.get("run", {}).get("scaling") == "weak"
    if (
        old.digest == new.digest
        or old.last_step != new.last_step
        or not same_problem(old, new, weak)
    ):
        return
    text = f"{change.name}: the digest went from {old.digest} to {new.digest}"
    if same_program and same_platform(old, new):
        yield Finding("fault", f"{text}, with the same input, build and device.", "wrong-answer")
    else:
        yield Finding("plain", f"{text}, with another build or device.")


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    differences: list[tuple[str, str, str]]  # what, old and new
    findings: list[Finding]


def compare(old_folder: Path, new_folder: Path, tolerance: float) -> Comparison:
    old, new = read_side(old_folder), read_side(new_folder)
    if old.kind != new.kind:
        raise Refusal(
            f"{old_folder} holds a {old.kind}, and {new_folder} a {new.kind}. Give two of a kind."
        )
    found = [
        Finding("fault", f"{folder} has a wrong answer: {name}.", "wrong-answer")
        for folder, side in ((old_folder, old), (new_folder, new))
        for name in side.wrong
    ]
    found += [Finding("fault", f"{name}: no new run is valid.", "failed") for name in new.failed]
    changes, left_out = [], []
    for name in old.cases | new.cases:
        sizes = [
            (s.cases[name][0].workload, s.cases[name][0].size)
            for s in (old, new)
            if name in s.cases
        ]
        if len(sizes) == 2 and sizes[0] == sizes[1]:
            changes.append(Change(name, old.cases[name], new.cases[name], tolerance))
        else:
            left_out.append(name)
    if not changes and not found:
        raise Refusal(f"{old_folder} and {new_folder} have no case of the same workload and size.")

    for change in changes:
        found += [*_of_answer(change, old.program == new.program), *_of_speed(change)]
    if not found:
        found.append(Finding("good", f"Nothing changed by more than {100 * tolerance:g}%.", "none"))
    if left_out:
        found.append(Finding("plain", f"Not in both, or not of one size: {', '.join(left_out)}."))
    if any(min(len(change.old), len(change.new)) == 1 for change in changes):
        text = "Without repeats the noise is unknown, so only the tolerance decides."
        found.append(Finding("plain", text, "unclear"))
    differing = [row for change in changes for row in differences(change.old[0], change.new[0])]
    differing += [("the program's SHA-256", old.program, new.program)] * (
        old.program != new.program
    )
    return Comparison(changes, list(dict.fromkeys(differing)), found)
