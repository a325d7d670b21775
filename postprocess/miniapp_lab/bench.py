"""Every benchmark input on one rank of this machine, as a Markdown table."""

import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

from .errors import FAILED, Refusal
from .launch import run_alone
from .results import Probe, Results, read_probe, read_results
from .scaling import range_of
from .words import counted

VARIANT = "# also:"


@dataclass
class Case:
    input: Path
    overrides: str
    runs: list[Results] = field(default_factory=list)
    failure: str = ""

    @property
    def name(self) -> str:
        return f"{self.input.stem} {self.overrides}".strip()


def find_cases(folder: Path, wanted: list[str]) -> list[Case]:
    """Each input as it is, and again with the overrides of each of its VARIANT lines."""
    cases = []
    for path in sorted(folder.glob("*.ini")):
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        variants = [line.removeprefix(VARIANT) for line in lines if line.startswith(VARIANT)]
        cases += [Case(path, overrides.strip()) for overrides in ["", *variants]]
    cases = [case for case in cases if any(text in case.name for text in wanted)]
    if not cases:
        raise Refusal(f"{folder} has no such benchmark. Check --inputs and --only.")
    return cases


def _run(exe: Path, arguments: list[str], folder: Path) -> str:
    """Returns why it failed, or nothing."""
    code, error = run_alone([str(exe), *arguments, f"output.directory={folder}"])
    return f"exit code {code}: {error}" if code else ""


def share_of_limit(results: Results, probe: Probe) -> str:
    """Of the nearer of the roofline's two limits."""
    if not (achieved := results.achieved):
        return ""
    memory = achieved.gflop_per_s / achieved.flops_per_byte / probe.copy_gb_per_s
    arithmetic = achieved.gflop_per_s / probe.gflop_per_s[achieved.precision]
    return f"{memory:.0%} of bandwidth" if memory > arithmetic else f"{arithmetic:.0%} of FMA peak"


def _row(case: Case, probe: Probe) -> list[str]:
    if case.failure:
        return [f"`{case.name}`", "failed", case.failure.replace("|", "\\|"), "", "", ""]
    rate = range_of(run.rate for run in case.runs)
    middle = min(case.runs, key=lambda run: abs(run.rate - rate.median))
    return [
        f"`{case.name}`",
        f"{rate.median:,.{0 if rate.median >= 100 else 2}f}",
        middle.unit,
        f"{(rate.max - rate.min) / rate.median:.1%}",
        f"{middle.device_bytes / 2**20:,.0f}",
        share_of_limit(middle, probe),
    ]


def table(cases: list[Case], probe: Probe, repeats: int) -> str:
    heading = ["Case", "Median", "Unit", "Spread", "MiB", "Share of the limit"]
    rows = [heading, ["---"] * len(heading), *(_row(case, probe) for case in cases)]
    title = f"{probe.device}, one rank, {counted(repeats, 'run')} of each case.\n\n"
    return title + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def bench(exe: Path, cases: list[Case], repeats: int, out: Path) -> int:
    if failure := _run(exe, ["--probe"], out):
        raise Refusal(f"{exe} --probe ended with {failure}")
    probe = read_probe(out / "probe.json")
    for turn in range(1, repeats + 1):
        for number, case in enumerate(cases, 1):
            if case.failure:
                continue
            folder = out / f"{number}-{case.input.stem}" / f"run-{turn}"
            case.failure = _run(exe, [str(case.input), *shlex.split(case.overrides)], folder)
            if not case.failure:
                case.runs.append(read_results(folder / "results.json"))
            outcome = case.failure or f"{case.runs[-1].rate:.6g} {case.runs[-1].unit}"
            print(f"[{turn}/{repeats}] {case.name}: {outcome}", file=sys.stderr, flush=True)
    text = table(cases, probe, repeats)
    (out / "bench.md").write_text(text, encoding="utf-8")
    print(text, end="")
    return FAILED if any(case.failure for case in cases) else 0
