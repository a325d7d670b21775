"""Everything that a report says of one study, with its findings in words."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from .errors import Refusal
from .projection import Projection, Request, project
from .results import Probe, Results, read_probe
from .scaling import GOOD_EFFICIENCY, LOSSES, Curve, curve_of
from .study import open_study
from .words import counted, ranks_text

SHORT_RUN_SECONDS = 0.1
LOSSLESS_EFFICIENCY = 0.99
LARGE_DIFFERENCE = 0.25  # between repeats, or between a projection and a measurement


class Finding(NamedTuple):
    level: Literal["good", "plain", "warning", "fault"]
    text: str


@dataclass(frozen=True)
class Analysis:
    curve: Curve
    probe: Probe | None
    projection: Projection | str

    def findings(self) -> list[Finding]:
        if not self.curve.points:
            return [Finding("fault", "No run is valid, so there is no curve.")]
        found = [_limit(self.curve), _digests(self.curve), *_gaps(self.curve)]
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
    return Finding("plain", text)


def _digests(curve: Curve) -> Finding:
    digests, count = curve.digests(), sum(len(point.runs) for point in curve.points)
    if not curve.digests_agree:
        each = "; ".join(f"{digest} on {ranks_text(*ranks)}" for digest, ranks in digests.items())
        return Finding(
            "fault", f"The digests DISAGREE, so the machine or the code is at fault: {each}."
        )
    if curve.study.mode == "strong" and count > 1:
        return Finding("good", f"All {count} valid runs agree on the digest {next(iter(digests))}.")
    if count > len(curve.points):
        return Finding("good", "The repeats of each rank count agree on its digest.")
    return Finding("plain", "No problem was run twice, so no digests can be compared.")


def _gaps(curve: Curve) -> list[Finding]:
    found = []
    for state in ("invalid", "failed", "unfinished"):
        if runs := [run for run in curve.runs if run.state == state]:
            where = ranks_text(*sorted({run.ranks for run in runs}))
            text = f"The curves leave out {counted(len(runs), f'{state} run')}, on {where}."
            found.append(Finding("warning" if state == "unfinished" else "fault", text))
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
    threads = {device["threads"] for p in points for device in p.runs[0].devices}

    texts = []
    if shared:
        what = "cores" if curve.example.backend == "cpu" else "GPUs"
        texts.append(f"The runs on {ranks_text(*shared)} had to share {what}, which slows them.")
    if short:
        texts.append(
            f"On {ranks_text(*short)} the loop took under {SHORT_RUN_SECONDS} s, "
            "which is too short to time well. Raise run.steps."
        )
    if unsteady:
        texts.append(
            f"On {ranks_text(*unsteady)} the repeats differ by more than {LARGE_DIFFERENCE:.0%}, "
            "so the median is uncertain. Use nodes that nothing else runs on, or raise --repeats."
        )
    if len(threads) > 1 and curve.example.backend == "cpu":
        texts.append("The runs differ in their threads per rank.")
    return [Finding("warning", text) for text in texts]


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


def analyse(folders: list[Path], probe_path: Path | None, request: Request) -> list[Analysis]:
    studies = [open_study(folder) for folder in dict.fromkeys(folders)]
    labels = [study.label for study in studies]
    analyses = []
    for study in studies:
        unique = labels.count(study.label) == 1
        curve = curve_of(study, study.label if unique else f"{study.label} ({study.folder})")
        path = probe_path or study.folder / "probe.json"
        probe = read_probe(path) if curve.points and (probe_path or path.exists()) else None
        if probe and probe.backend != curve.example.backend:
            raise Refusal(
                f"{path} is of the {probe.backend} build, and {study.folder} of the "
                f"{curve.example.backend} build. Put each study's own probe.json into its folder."
            )
        link = request.link or (probe.link(curve.points[-1].runs[0].transport) if probe else None)
        analyses.append(Analysis(curve, probe, project(curve, request, link)))
    return analyses
