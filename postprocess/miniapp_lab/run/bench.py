"""Every benchmark input on one rank of this machine, as a Markdown table."""

import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

from ..analyse.problem import mismatch
from ..analyse.scaling import range_of
from ..errors import FAILED, INVALID, Refusal
from ..publish.publish import publishing
from ..publish.unlisted import unlisted_bench
from ..read.files import INPUT, new_folder, read_text
from ..read.results import Probe, Results, read_probe, read_results
from ..words import counted
from .launch import run_alone
from .study import NO_CHECKPOINTS

VARIANT = "# also:"
LEAST_METERED_SECONDS = 1.5
TABLE, PROBE = "bench.md", "probe.json"


@dataclass
class Case:
    input: Path
    overrides: str
    runs: list[Results] = field(default_factory=list)
    failure: str = ""
    exit_code: int = 0

    @property
    def name(self) -> str:
        return f"{self.input.stem} {self.overrides}".strip()


def usual_inputs(exe: Path) -> Path:
    """Those of the checkout that we are in, or else those installed with the program."""
    here, installed = Path("inputs/bench"), exe.resolve().parents[1] / "share/miniapp/inputs/bench"
    return installed if installed.is_dir() and not here.is_dir() else here


def find_cases(folder: Path, wanted: list[str]) -> list[Case]:
    """Each input as it is, and again with the overrides of each of its VARIANT lines."""
    cases = []
    for path in sorted(folder.glob("*.ini")):
        lines = read_text(path, INPUT).splitlines()
        variants = [line.removeprefix(VARIANT) for line in lines if line.startswith(VARIANT)]
        cases += [Case(path, overrides.strip()) for overrides in ["", *variants]]
    cases = [case for case in cases if any(text in case.name for text in wanted)]
    if not cases:
        raise Refusal(f"{folder} has no such benchmark. Check --inputs and --only.")
    for case in cases:
        _arguments(case)  # now, and not after minutes of other cases
    return cases


def _arguments(case: Case) -> list[str]:
    try:
        return [str(case.input), *NO_CHECKPOINTS, *shlex.split(case.overrides)]
    except ValueError as error:
        raise Refusal(f"{case.input}: {VARIANT} {case.overrides:.200}: {error}.") from error


def _repeat(exe: Path, case: Case, folder: Path) -> tuple[int, str]:
    """Adds a run to the case, or returns the exit code and the cause of its failure."""
    code, text = run_alone([str(exe), *_arguments(case), f"output.directory={folder}"])
    if code:
        return INVALID if code == INVALID else FAILED, f"exit code {code}: {text}"
    run = read_results(folder / "results.json")
    first = case.runs[0] if case.runs else run
    if run.rate <= 0:
        return FAILED, "it took no steps"
    if why := mismatch(run, first):
        return FAILED, f"unlike in its first run, {why}"
    if run.digest != first.digest:
        return INVALID, f"the digests DISAGREE: {first.digest} and {run.digest}"
    case.runs.append(run)
    return 0, ""


def share_of_limit(results: Results, probe: Probe) -> str:
    """Of the nearer of the roofline's two limits."""
    if not (achieved := results.achieved):
        return ""
    memory = achieved.gflop_per_s / achieved.flops_per_byte / probe.copy_gb_per_s
    arithmetic = achieved.gflop_per_s / probe.gflop_per_s[achieved.precision]
    return f"{memory:.0%} of bandwidth" if memory > arithmetic else f"{arithmetic:.0%} of FMA peak"


def _work_per_joule(runs: list[Results]) -> str:
    """Over all repeats, since a GPU's counter moves in jumps."""
    joules = [run.joules for run in runs if run.joules]
    if len(joules) < len(runs) or sum(run.seconds for run in runs) < LEAST_METERED_SECONDS:
        return ""
    return f"{sum(run.work for run in runs) / sum(joules):,.4g}"


def _row(case: Case, probe: Probe) -> list[str]:
    if case.failure:
        return [f"`{case.name}`", "failed", case.failure.replace("|", "\\|"), "", "", "", ""]
    rate = range_of(run.rate for run in case.runs)
    middle = min(case.runs, key=lambda run: abs(run.rate - rate.median))
    return [
        f"`{case.name}`",
        f"{rate.median:,.{0 if rate.median >= 100 else 2}f}",
        middle.unit,
        f"{(rate.max - rate.min) / rate.median:.1%}",
        f"{middle.device_bytes / 2**20:,.0f}",
        share_of_limit(middle, probe),
        _work_per_joule(case.runs),
    ]


def table(cases: list[Case], probe: Probe, repeats: int) -> str:
    heading = ["Case", "Median", "Unit", "Spread", "MiB", "Share of the limit", "Per joule"]
    rows = [heading, ["---"] * len(heading), *(_row(case, probe) for case in cases)]
    title = f"{probe.device}, one rank, {counted(repeats, 'run')} of each case.\n\n"
    return title + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _measure(exe: Path, cases: list[Case], repeats: int, out: Path) -> None:
    for turn in range(1, repeats + 1):
        for number, case in enumerate(cases, 1):
            if case.failure:
                continue
            folder = new_folder(out / f"{number}-{case.input.stem}", "run")
            case.exit_code, case.failure = _repeat(exe, case, folder)
            outcome = case.failure or f"{case.runs[-1].rate:.6g} {case.runs[-1].unit}"
            print(f"[{turn}/{repeats}] {case.name}: {outcome}", file=sys.stderr, flush=True)


def bench(exe: Path, cases: list[Case], repeats: int, out: Path) -> int:
    with publishing(
        out, "bench", (TABLE, PROBE), unlisted_bench(out / TABLE, out / PROBE)
    ) as draft:
        probed = new_folder(draft, "probe")
        code, error = run_alone([str(exe), "--probe", f"output.directory={probed}"])
        if code:
            raise Refusal(f"{exe} --probe ended with exit code {code}: {error}")
        probe = read_probe((probed / PROBE).rename(draft / PROBE))
        _measure(exe, cases, repeats, out)
        text = table(cases, probe, repeats)
        print(text, end="")
        (draft / TABLE).write_text(text, encoding="utf-8")
    return max(case.exit_code for case in cases)
