"""report.html: one file that needs no other, with its figures and tables also beside it."""

import shlex
from pathlib import Path
from xml.etree.ElementTree import Element

from ..analyse.analysis import Analysis
from ..analyse.projection import Projection
from ..analyse.scaling import LOSSES, PHASES, Curve, Range
from ..analyse.subjects import OneRun, Subject
from ..publish.publish import publishing
from ..publish.unlisted import unlisted_report
from ..words import ranks_text
from . import charts, proposal
from .export import export
from .markup import table, tag
from .parts import (
    PAGE,
    figure_of,
    finding_list,
    input_that_ran,
    machine_rows,
    number,
    shape,
    write_page,
)
from .ranks import each_rank, efficiency_table, probe_section, run_section

TITLE = "miniapp scaling report"


def _with_spread(values: Range, percent: bool = False) -> Element:
    middle, low, high = (f"{value:.0%}" if percent else number(value) for value in values)
    return tag("span", middle, tag("br"), tag("small", f"{low} to {high}" if low != high else ""))


def _overview(analyses: list[Analysis], folder: Path) -> list[Element]:
    parts = []
    for mode, meaning in (("strong", "The problem"), ("weak", "The work per rank")):
        curves = {
            index: each.curve
            for index, each in enumerate(analyses)
            if each.curve.points and each.curve.study.mode == mode
        }
        caption = (
            f"{meaning} stays the same. Points are medians, bars span the repeats, and dashed "
            "lines are ideal. Time is the slowest rank's, without set-up. Speed-up "
            "is the rate over the rate per rank of the smallest run; efficiency is that per rank."
        )
        if curves:
            drawn, path = charts.scaling(curves), folder / f"scaling-{mode}.png"
            figure = figure_of(drawn, path, caption)
            for suffix in (".pdf", ".svg"):
                drawn.savefig(path.with_suffix(suffix))
            parts += [tag("h2", f"{mode.capitalize()} scaling"), figure]
    return parts


def _measurements(curve: Curve) -> list[Element]:
    head = ["Ranks", "Grid of ranks", "Size", "Runs", "Time (s)", curve.example.unit, "Speed-up"]
    rows: list[list[Element | str]] = [
        [
            str(point.ranks),
            shape(point.runs[0].decomposition),
            shape(point.runs[0].size),
            str(len(point.runs)),
            *map(_with_spread, (point.seconds, point.rate, curve.speed_up(point))),
            _with_spread(curve.efficiency(point), percent=True),
            _with_spread(point.imbalance, percent=True),
        ]
        for point in curve.points
    ]
    return [
        *(tag("h3", "Measurements"), table([*head, "Efficiency", "Imbalance"], rows, "numbers")),
        tag("h3", "For a proposal"),
        table(proposal.HEAD, [cost.cells() for cost in proposal.costs(curve)], "numbers"),
    ]


def _phases(curve: Curve, index: int, folder: Path) -> list[Element]:
    timers = (*PHASES, "halo_hidden", "setup", "io")
    head = ["Ranks", *(f"{name} (s)" for name in timers)]
    rows = [
        [str(point.ranks), *(f"{point.phase(name):.4f}" for name in timers)]
        for point in curve.points
    ]
    losses = [
        [str(point.ranks), *(f"{round(100 * share)}%" for share in curve.losses(point).values())]
        for point in curve.points
    ]
    caption = (
        "Times are means over the ranks, so halo and reduce include waiting for slower ranks. "
        "halo_hidden is the part of compute during which halos travelled behind the interior. A "
        "loss is a share of the loop that the smallest run did not need, with that waiting put "
        "down to its cause. The losses add up to about what the efficiency lacks."
    )
    figure = figure_of(charts.phases(curve, index), folder / f"phases-{index + 1}.png", caption)
    parts = [tag("h3", "Where the time goes"), figure, table(head, rows, "numbers")]
    parts.append(table(["Ranks", *(f"Loss: {name}" for name in LOSSES)], losses, "numbers"))
    parts += efficiency_table([point.runs for point in curve.points])
    runs = sorted(curve.limiting_point().runs, key=lambda run: run.seconds)
    middle = runs[len(runs) // 2]
    if ranks := each_rank(middle, folder / f"ranks-{index + 1}.png"):
        parts += [tag("h3", f"Each rank, in the median run on {ranks_text(middle.ranks)}"), *ranks]
    return parts


def _roofline(analysis: Analysis, index: int, folder: Path) -> list[Element]:
    if not analysis.probe:
        return []
    figure = charts.roofline(analysis.curve, analysis.probe, index)
    if not figure:
        return [tag("p", "There is no roofline: these runs did not count their flops and bytes.")]
    caption = (
        "The ceilings were measured by miniapp --probe. Each run counts its own flops and bytes."
    )
    return [tag("h3", "Roofline"), figure_of(figure, folder / f"roofline-{index + 1}.png", caption)]


def _assumptions(projection: Projection, curve: Curve) -> str:
    model, link = projection.model, projection.link
    devices = "CPU ranks" if curve.example.backend == "cpu" else "GPUs"
    text = (
        f"A model for more {devices} of this kind, fitted on {ranks_text(*projection.fitted_on)}. "
    )
    if model.node_ranks:
        text += f"Up to {model.node_ranks} ranks share a node, where peer links take a fitted "
        text += f"{1e6 * model.peer_latency:.3g} µs per exchange and "
        text += f"{1e9 * model.peer_seconds_per_byte:.3g} ns per byte. More talk by MPI. "
    if link:
        text += f"It takes a link of {1e6 * link.latency_s:.3g} µs and {link.gb_per_s:.3g} GB/s "
        text += "for every rank. "
    elif model.node_ranks >= projection.fitted_on[-1]:
        text += "Nothing measured that, so it is taken to be as fast for each message, which is "
        text += "hopeful; --link or a probe on two nodes does better. "
    else:
        text += (
            f"There were no link figures, so {1e6 * model.latency:.3g} µs per message and "
            f"{1e9 * model.seconds_per_byte:.3g} ns per byte were fitted to the halo timers, "
            "which hardly tell the two apart; --link or a probe does better. "
        )
    text += "Message sizes follow from the geometry. It knows nothing of a congested network"
    if len({device["host"] for device in curve.points[-1].runs[0].devices}) == 1:
        text += ", and these runs never left one node"
    text += ". The band shows only how the spread of the repeats moves the fit."
    return text


def _projection(analysis: Analysis, index: int, folder: Path) -> list[Element]:
    curve, projection = analysis.curve, analysis.projection
    if isinstance(projection, str):
        return [tag("p", f"There is no projection: {projection}.", class_="aside")]
    head = ["Ranks", "Messages per rank and step", "kB per rank and step"]
    head += [f"Projected {curve.example.unit}", "Projected efficiency", "Measured rate", "Error"]
    rows = [
        [
            f"{row.ranks}{' (fitted)' * (row.ranks in projection.fitted_on)}",
            f"{row.traffic.messages:.3g}",
            number(row.traffic.bytes / 1000) if row.traffic.bytes else "0",
            number(float(f"{row.rate:.3g}")),
            f"{row.efficiency:.0%}",
            number(row.measured_rate) if row.measured_rate else "",
            "" if row.error is None else f"{round(100 * row.error):+d}%",
        ]
        for row in projection.rows
    ]
    figure = charts.projection(curve, projection, index)
    parts = [
        tag("h3", "Projection: these figures were not measured"),
        figure_of(figure, folder / f"projection-{index + 1}.png", _assumptions(projection, curve)),
        table(head, rows, "numbers"),
    ]
    return [tag("section", *parts, class_="projection")]


def _provenance(curve: Curve) -> list[Element]:
    study = curve.study
    rows = machine_rows(curve.points[-1].runs[0], "Largest run") if curve.points else []
    rows.append(("Command", f"{study.launcher} {shlex.join(study.arguments())}"))
    rows.append(("Program's SHA-256", study.exe_sha256))
    rows += [
        (key, f"{source.original}, with the SHA-256 {source.sha256}")
        for key, source in study.sources.items()
    ]
    parts = [tag("h3", "Machine, build and input"), table([], rows, "words")]
    parts.append(tag("pre", study.input_text))
    if curve.points:
        parts += [tag("h3", "The input that ran, in the first run"), input_that_ran(curve.example)]
    return parts


def _details(analysis: Analysis, index: int, folder: Path) -> list[Element]:
    curve = analysis.curve
    parts = []
    if curve.points:
        parts += _measurements(curve)
    if left_out := [(run.name, run.outcome) for run in curve.runs if not run.results]:
        parts += [tag("h3", "Runs that are in no curve"), table([], left_out, "words")]
    if curve.points:
        parts += _phases(curve, index, folder) + _roofline(analysis, index, folder)
        parts += _projection(analysis, index, folder)
    return parts + _provenance(curve)


def write_report(subjects: list[Subject], folder: Path) -> Path:
    analyses = [subject for subject in subjects if isinstance(subject, Analysis)]
    with publishing(folder, "report", adopted=unlisted_report(folder / PAGE, TITLE)) as draft:
        export(analyses, draft)
        findings, body = [], []
        for subject in subjects:
            found = subject.findings()
            findings += [f._replace(facts={**f.facts, "of": subject.label}) for f in found]
            body += [tag("h3", subject.label), finding_list(found)]
        body += _overview(analyses, draft)
        for index, subject in enumerate(subjects):
            body.append(tag("h2", subject.label))
            if isinstance(subject, Analysis):
                body += _details(subject, index, draft)
            elif isinstance(subject, OneRun):
                body += run_section(subject.results, index, draft)
            else:
                body += probe_section(subject.probe, index, draft)
        write_page(draft, TITLE if analyses else "miniapp report", findings, body)
    return folder / PAGE
