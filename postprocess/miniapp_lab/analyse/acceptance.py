"""The verdict on an acceptance test: who computes wrongly, who is slow, and who slows down."""

from collections import Counter
from collections.abc import Iterator
from statistics import median, median_high

from ..errors import INVALID
from ..read.results import Json, Results
from ..run.trial import Launch, Trial
from ..words import counted
from .diagnosis import throttled
from .findings import Finding, place_of
from .machine import probe_findings

STEADY_CASES = ("heat", "sgemm")  # whose steps all have the same work
FEWEST_SPELLS = 7


def _wrong(launch: Launch, devices: list[Json]) -> Iterator[Finding]:
    """A device that fails its own checks has no vote on the digest."""
    votes = Counter(run.digest for run in launch.runs.values() if run.valid)
    usual = next((digest for digest, count in votes.items() if 2 * count > votes.total()), None)
    for rank, run in launch.runs.items():
        place = place_of(devices, rank)
        text = f"{place.title} computes wrongly: in {launch.case} "
        if not run.valid:
            text += f"it failed the check of {', '.join(run.failed_checks)}."
        elif usual and run.digest != usual:
            text += f"its digest is {run.digest}, and that of {votes[usual]} others is {usual}."
        else:
            continue
        yield Finding("fault", f"{text} Take it out of service.", "wrong-answer", place._asdict())
    if votes and not usual:
        text = f"In {launch.case} the devices give {len(votes)} digests, and none has a majority. "
        text += "Some compute wrongly, but this cannot tell which: test them beside more devices."
        yield Finding("fault", text, "wrong-answer", {"ranks": list(launch.runs)})


def _wrong_together(launch: Launch, alone: Launch) -> Iterator[Finding]:
    digests = {run.digest for run in alone.runs.values()}
    for run in launch.runs.values():
        text = f"With all ranks together, {launch.case} "
        if not run.valid:
            text += f"failed the check of {', '.join(run.failed_checks)}. {run.explanation}"
            yield Finding("fault", text.strip(), "wrong-answer")
        elif run.finished and not alone.failure and digests - {run.digest} and len(digests) == 1:
            text += f"has the digest {run.digest}, and on each device alone {digests.pop()}. "
            text += "Suspect the links, or a fault that comes and goes."
            yield Finding("fault", text, "wrong-answer")


def slowing(run: Results) -> float | None:
    """The share of its speed that a run lost from its first third to its last, if it can tell."""
    pace = [spell.seconds / spell.steps for spell in run.spells]
    third = len(pace) // 3
    if run.workload not in STEADY_CASES or len(pace) < FEWEST_SPELLS:
        return None
    return 1 - median(pace[:third]) / median(pace[-third:])


def _slow(launch: Launch, devices: list[Json], tolerance: float) -> Iterator[Finding]:
    runs = {rank: run for rank, run in launch.runs.items() if run.finished}
    usual = median_high(run.rate for run in runs.values()) if runs else 0
    for rank, run in runs.items():
        place = place_of(devices, rank)
        if (short := 1 - run.rate / usual) > tolerance:
            text = f"{place.title} is slow: in {launch.case} it reaches {run.rate:.5g} {run.unit}, "
            text += f"{short:.0%} under the median. Look for other work on it, and at its clock."
            yield Finding("warning", text, "slow-rank", place._asdict())
        if (lost := slowing(run) or 0) > tolerance:
            text = (
                f"{place.title} slows down as it works: in {launch.case} by {lost:.0%}, from the "
            )
            text += "first third of the run to the last. Look at its cooling."
            yield Finding("warning", text, "throttled", place._asdict())
    sensors = [runs[r].records[0].sensors if r in runs else None for r in range(len(devices))]
    for finding in throttled(devices, sensors):
        yield finding._replace(text=f"In {launch.case}: {finding.text}")


def judge(trial: Trial, tolerance: float) -> list[Finding]:
    devices = trial.probe.ranks if trial.probe else []
    alone = {launch.case: launch for launch in trial.launches if launch.stage == "alone"}
    found = []
    for launch in trial.launches:
        if launch.stage != "together":
            wrong = list(_wrong(launch, devices))
        else:
            wrong = list(_wrong_together(launch, alone[launch.case])) if launch.runs else []
        if launch.failure and not wrong:
            text = f"{launch.case} ({launch.stage}) failed: {launch.failure}"
            invalid = launch.failure.startswith(f"exit code {INVALID}:")
            wrong = [Finding("fault", text, "wrong-answer" if invalid else "failed")]
        found += wrong
    for launch in alone.values():
        found += _slow(launch, devices, tolerance)
    if trial.probe:
        of_probe = probe_findings(trial.probe, "In the probe: ")
        found += [each for each in of_probe if each.facts["shortfall"] > tolerance]
    if not found:
        text = (
            f"On {counted(len(devices), 'device')}, alone and together, each case has one digest, "
        )
        text += f"and nothing is slow by more than {tolerance:.0%}."
        found.append(Finding("good", text, "none"))
    if len(devices) == 1:
        text = "One device has no others to be held against: only its repeats were compared."
        found.append(Finding("plain", text, "unclear"))
    return found
