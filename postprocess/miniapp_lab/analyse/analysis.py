"""Everything that a report says of one study, with its findings in words."""

import itertools
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..errors import INVALID, Refusal
from ..read.results import Probe, Results, read_probe
from ..run.study import open_study
from ..words import counted, ranks_text
from .diagnosis import SHORT_RUN_SECONDS, diagnose
from .findings import Finding
from .machine import probe_findings
from .problem import same_platform, same_problem
from .projection import Projection, Request, project
from .scaling import GOOD_EFFICIENCY, LOSSES, Curve, curve_of

LOSSLESS_EFFICIENCY = 0.99
LARGE_DIFFERENCE = 0.25  # between repeats, or between a projection and a measurement


@dataclass(frozen=True)
class Analysis:
    curve: Curve
    probe: Probe | None
    projection: Projection | str
    against_others: list[Finding]  # of the same report

    @property
    def label(self) -> str:
        return self.curve.label

    @property
    def exit_code(self) -> int:
        disagrees = any(finding.level == "fault" for finding in self.against_others)
        return INVALID if disagrees else self.curve.exit_code

    def findings(self) -> list[Finding]:
        if not self.curve.points:
            return [Finding("fault", "No run is valid, so there is no curve.")]
        digests = [_digests(self.curve), *self.against_others]
        if faults := [finding for finding in digests if finding.level == "fault"]:
            digests = faults
        found = [_limit(self.curve), *_causes(self.curve, self.probe), *digests, *_gaps(self.curve)]
        found += probe_findings(self.probe, "In the probe: ") if self.probe else []
        return [*found, *_doubts(self.curve), *_tests_of(self.projection, self.curve)]


def _limit(curve: Curve) -> Finding:
    if len(curve.points) == 1:
        return Finding("warning", "Only one rank count has valid runs, so nothing can be compared.")
    best, limiting = curve.largest_efficient(), curve.limiting_point()
    text = (
        f"The largest rank count above {GOOD_EFFICIENCY:.0%} efficiency is {best.ranks}, "
        f"with {curve.efficiency(best).median:.0%}."
    )
    efficiency = curve.efficiency(limiting).median
    if best is limiting:
        text += " It is the largest that was measured."
    else:
        text += f" On {ranks_text(limiting.ranks)} it is {efficiency:.0%}."
    cause, share = max(curve.losses(limiting).items(), key=lambda loss: loss[1])
    if efficiency < LOSSLESS_EFFICIENCY:
        text += f" The largest loss there is {LOSSES[cause]}, at {share:.0%} of the time."
    return Finding("plain", text, "scaling")


def _causes(curve: Curve, probe: Probe | None) -> list[Finding]:
    """What goes for every rank is told of the limiting count only, and a rank's fault of any."""
    limiting = curve.limiting_point()
    return [
        each._replace(
            text=f"On {ranks_text(point.ranks)}: {each.text}",
            facts={**each.facts, "rank_count": point.ranks},
        )
        for point in curve.points
        for each in diagnose(point.runs, probe)
        if point is limiting or ("rank" in each.facts and each.kind != "imbalance")
    ]


def _digests(curve: Curve) -> Finding:
    digests, count = curve.digests(), sum(len(point.runs) for point in curve.points)
    if not curve.digests_agree:
        each = "; ".join(f"{digest} on {ranks_text(*ranks)}" for digest, ranks in digests.items())
        return Finding(
            "fault",
            f"The digests DISAGREE, so the machine or the code is at fault: {each}.",
            "wrong-answer",
        )
    if curve.study.mode == "strong" and count > 1 and len(digests) == 1:
        return Finding("good", f"All {count} valid runs agree on the digest {next(iter(digests))}.")
    if count > len(curve.points):
        return Finding("good", "The repeats of each rank count agree on its digest.")
    return Finding("plain", "No problem was run twice, so no digests can be compared.")


def _against(curve: Curve, other: Curve) -> Finding | None:
    """Nothing, unless the two have solved a problem in common."""
    weak = curve.study.mode == "weak"
    pairs = [
        (ours, theirs)
        for ours, theirs in itertools.product(curve.points, other.points)
        if curve.study.mode == other.study.mode and same_problem(ours.runs[0], theirs.runs[0], weak)
    ]
    if not pairs:
        return None
    differing = [
        f"{a.digest} on {ranks_text(a.ranks)} here, and {b.digest} on {ranks_text(b.ranks)} there"
        for ours, theirs in pairs
        for a, b in itertools.product(ours.runs, theirs.runs)
        if a.digest != b.digest
    ]
    text = f"The study {other.label} solves the same problem"
    if not differing:
        return Finding("good", f"{text}, and has the same digest{'s' * weak}.")
    same_program = curve.study.exe_sha256 == other.study.exe_sha256
    if not same_program or not same_platform(curve.example, other.example):
        return Finding("plain", f"{text} with another build or device, and has another digest.")
    return Finding(
        "fault",
        f"{text} with the same build, and the digests DISAGREE: {differing[0]}.",
        "wrong-answer",
    )


def _gaps(curve: Curve) -> list[Finding]:
    found = []
    for state in ("invalid", "failed", "mismatched", "unfinished"):
        if runs := [run for run in curve.runs if run.state == state]:
            where = ranks_text(*sorted({run.ranks for run in runs}))
            text = f"The curves leave out {counted(len(runs), f'{state} run')}, on {where}."
            found.append(
                Finding(
                    "warning" if state == "unfinished" else "fault",
                    text,
                    "wrong-answer" if state == "invalid" else "failed",
                )
            )
    if short := curve.short_of_runs:
        text = (
            f"Fewer runs are valid on {ranks_text(*short)} than the {curve.study.repeats} wanted."
        )
        found.append(Finding("warning", text))
    return found


def _is_crowded(run: Results, cores: int | None) -> bool:
    """Whether its ranks shared GPUs, or had more threads than the machine has cores."""
    if run.backend != "cpu":
        return len({(device["host"], device["address"]) for device in run.devices}) < run.ranks
    first_host = run.devices[0]["host"]
    threads = sum(device["threads"] for device in run.devices if device["host"] == first_host)
    return cores is not None and threads > cores


def _doubts(curve: Curve) -> list[Finding]:
    """Reasons why the times may not be those of a real allocation."""
    points = curve.points
    shared = [p.ranks for p in points if _is_crowded(p.runs[0], curve.study.cores)]
    short = [p.ranks for p in points if p.seconds.median < SHORT_RUN_SECONDS]
    unsteady = [p.ranks for p in points if p.seconds.max / p.seconds.min > 1 + LARGE_DIFFERENCE]

    texts = []
    if shared:
        what = "cores" if curve.example.backend == "cpu" else "GPUs"
        texts.append(f"The runs on {ranks_text(*shared)} had to share {what}, which slows them.")
    if short:
        texts.append(
            f"On {ranks_text(*short)} the loop took under {SHORT_RUN_SECONDS} s, "
            "which is too short to time well. Raise run.steps."
        )
    if curve.example.counts_io and not curve.example.writes.get("count"):
        texts.append(
            "The times include file output, but the runs wrote no checkpoint. "
            "Give the study checkpoint.every=STEPS."
        )
    found = [Finding("warning", text) for text in texts]
    if unsteady:
        text = (
            f"On {ranks_text(*unsteady)} the repeats differ by more than {LARGE_DIFFERENCE:.0%}, "
            "so the median is uncertain. Use nodes that nothing else runs on, or raise --repeats."
        )
        found.append(Finding("warning", text, "noise"))
    return found


def _tests_of(projection: Projection | str, curve: Curve) -> list[Finding]:
    if isinstance(projection, str):
        return []
    return [
        Finding(
            "warning" if abs(row.error or 0) > LARGE_DIFFERENCE else "plain",
            f"Fitted on {ranks_text(*projection.fitted_on)}, the projection for {row.ranks} is "
            f"{row.rate:.5g} {curve.example.unit}, against {row.measured_rate:.5g} measured "
            f"({row.error:+.0%}).",
        )
        for row in projection.tested
    ]


def probe_for(run: Results, folder: Path, given: Path | None) -> Probe | None:
    path = given or folder / "probe.json"
    if not given and not path.exists():
        return None
    probe, remedy = read_probe(path), "Put each study's own probe.json into its folder."
    if probe.backend != run.backend:
        raise Refusal(
            f"{path} is of the {probe.backend} build, and {folder} of the {run.backend} build. "
            + remedy
        )
    if probe.device not in (names := [device["name"] for device in run.devices]):
        raise Refusal(f"{path} is of {probe.device}, and {folder} ran on {names[0]}. {remedy}")
    return probe


def analyse(
    folders: list[Path], probe_path: Path | None, request: Request, with_io: bool = False
) -> list[Analysis]:
    studies = [open_study(folder) for folder in dict.fromkeys(folders)]
    labels = Counter(study.label for study in studies)
    curves = [
        curve_of(study, study.label + f" ({study.folder})" * (labels[study.label] > 1), with_io)
        for study in studies
    ]
    analyses = []
    for curve in curves:
        probe = probe_for(curve.example, curve.study.folder, probe_path) if curve.points else None
        link = request.link or (probe.link(curve.points[-1].runs[0].transport) if probe else None)
        others = [_against(curve, other) for other in curves if other is not curve]
        found = [finding for finding in others if finding]
        analyses.append(Analysis(curve, probe, project(curve, request, link), found))
    return analyses
