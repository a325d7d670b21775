"""report.html: one file that needs no other, with its figures and tables also beside it."""

import shlex
from collections import Counter
from datetime import date
from pathlib import Path
from xml.etree.ElementTree import Element

from matplotlib.figure import Figure

from ..analyse.analysis import Analysis
from ..analyse.projection import Projection
from ..analyse.scaling import LOSSES, PHASES, Curve, Range
from ..publish.publish import publishing
from ..publish.unlisted import unlisted_report
from ..read.results import Results
from ..words import counted, ranks_text
from . import charts
from .export import export
from .markup import page, picture, table, tag

TITLE, PAGE = "miniapp scaling report", "report.html"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _with_spread(values: Range, percent: bool = False) -> Element:
    middle, low, high = (f"{value:.0%}" if percent else _number(value) for value in values)
    return tag("span", middle, tag("br"), tag("small", f"{low} to {high}" if low != high else ""))


def _shape(lengths: list[int]) -> str:
    return " × ".join(map(str, lengths))


def _figure(figure: Figure, path: Path, caption: str) -> Element:
    figure.savefig(path)
    return picture(path, caption)


def _summary(analyses: list[Analysis]) -> list[Element]:
    parts = [tag("h2", "Findings")]
    for analysis in analyses:
        items = [tag("li", text, class_=level) for level, text in analysis.findings()]
        parts += [tag("h3", analysis.curve.label), tag("ul", *items, class_="findings")]
    return parts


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
            "lines are ideal. Time is the slowest rank's, without set-up and file output. Speed-up "
            "is the rate over the rate per rank of the smallest run; efficiency is that per rank."
        )
        if curves:
            figure = _figure(charts.scaling(curves), folder / f"scaling-{mode}.png", caption)
            parts += [tag("h2", f"{mode.capitalize()} scaling"), figure]
    return parts


def _measurements(curve: Curve) -> list[Element]:
    head = ["Ranks", "Grid of ranks", "Size", "Runs", "Loop (s)", curve.example.unit, "Speed-up"]
    rows: list[list[Element | str]] = [
        [
            str(point.ranks),
            _shape(point.runs[0].decomposition),
            _shape(point.runs[0].size),
            str(len(point.runs)),
            *map(_with_spread, (point.seconds, point.rate, curve.speed_up(point))),
            _with_spread(curve.efficiency(point), percent=True),
            _with_spread(point.imbalance, percent=True),
        ]
        for point in curve.points
    ]
    return [tag("h3", "Measurements"), table([*head, "Efficiency", "Imbalance"], rows, "numbers")]


def _phases(curve: Curve, index: int, folder: Path) -> list[Element]:
    timers = (*PHASES, "setup", "io")
    head = ["Ranks", *(f"{name} (s)" for name in timers), *(f"Loss: {name}" for name in LOSSES)]
    rows = [
        [
            str(point.ranks),
            *(f"{point.phase(name):.4f}" for name in timers),
            *(f"{round(100 * share)}%" for share in curve.losses(point).values()),
        ]
        for point in curve.points
    ]
    caption = (
        "Times are means over the ranks, so halo and reduce include waiting for slower ranks. A "
        "loss is a share of the loop that the smallest run did not need, with that waiting counted "
        "as imbalance. The losses add up to about what the efficiency lacks."
    )
    figure = _figure(charts.phases(curve, index), folder / f"phases-{index + 1}.png", caption)
    return [tag("h3", "Where the time goes"), figure, table(head, rows, "numbers")]


def _roofline(analysis: Analysis, index: int, folder: Path) -> list[Element]:
    if not analysis.probe:
        return []
    figure = charts.roofline(analysis.curve, analysis.probe, index)
    if not figure:
        return [tag("p", "There is no roofline: these runs did not count their flops and bytes.")]
    caption = (
        "The ceilings were measured by miniapp --probe. Each run counts its own flops and bytes."
    )
    return [tag("h3", "Roofline"), _figure(figure, folder / f"roofline-{index + 1}.png", caption)]


def _assumptions(projection: Projection, curve: Curve) -> str:
    model, link = projection.model, projection.link
    devices = "CPU ranks" if curve.example.backend == "cpu" else "GPUs"
    text = (
        f"A model for more {devices} of this kind, fitted on {ranks_text(*projection.fitted_on)}. "
    )
    if link:
        text += f"It takes a link of {1e6 * link.latency_s:.3g} µs and {link.gb_per_s:.3g} GB/s "
        text += "for every rank. "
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
            _number(row.traffic.bytes / 1000) if row.traffic.bytes else "0",
            _number(float(f"{row.rate:.3g}")),
            f"{row.efficiency:.0%}",
            _number(row.measured_rate) if row.measured_rate else "",
            "" if row.error is None else f"{round(100 * row.error):+d}%",
        ]
        for row in projection.rows
    ]
    figure = charts.projection(curve, projection, index)
    parts = [
        tag("h3", "Projection: these figures were not measured"),
        _figure(figure, folder / f"projection-{index + 1}.png", _assumptions(projection, curve)),
        table(head, rows, "numbers"),
    ]
    return [tag("section", *parts, class_="projection")]


def _machine(run: Results) -> list[tuple[str, str]]:
    devices = Counter(device["name"] for device in run.devices)
    used = "; ".join(f"{counted(count, 'rank')} on {name}" for name, count in devices.items())
    if run.backend == "cpu":
        used += f", with {counted(run.devices[0]['threads'], 'thread')} each"
    hosts = list(dict.fromkeys(device["host"] for device in run.devices))
    return [
        ("Largest run", used),
        ("Nodes", f"{len(hosts)}: {', '.join(hosts[:16])}{', …' * (len(hosts) > 16)}"),
        ("Halo transport", run.transport),
        ("Workload", f"{run.workload}, {run.steps} steps, on the {run.backend} back end"),
        ("Build", "; ".join(f"{key.replace('_', ' ')} {text}" for key, text in run.build.items())),
    ]


def _provenance(curve: Curve) -> list[Element]:
    study = curve.study
    rows = _machine(curve.points[-1].runs[0]) if curve.points else []
    rows.append(("Command", f"{study.launcher} {shlex.join(study.arguments())}"))
    rows.append(("Program's SHA-256", study.exe_sha256))
    rows += [
        (key, f"{source.original}, with the SHA-256 {source.sha256}")
        for key, source in study.sources.items()
    ]
    parts = [tag("h3", "Machine, build and input"), table([], rows, "words")]
    parts.append(tag("pre", study.input_text))
    if curve.points:
        resolved = [
            (f"[{section}]", "; ".join(f"{k} = {v}" for k, v in keys.items() if v is not None))
            for section, keys in curve.example.input.items()
        ]
        summary = tag("summary", "Every key, as the first run resolved it")
        parts.append(tag("details", summary, table([], resolved, "words")))
    return parts


def _details(analysis: Analysis, index: int, folder: Path) -> list[Element]:
    curve = analysis.curve
    parts = [tag("h2", curve.label)]
    if curve.points:
        parts += _measurements(curve)
    if left_out := [(run.name, run.outcome) for run in curve.runs if not run.results]:
        parts += [tag("h3", "Runs that are in no curve"), table([], left_out, "words")]
    if curve.points:
        parts += _phases(curve, index, folder) + _roofline(analysis, index, folder)
        parts += _projection(analysis, index, folder)
    return parts + _provenance(curve)


def write_report(analyses: list[Analysis], folder: Path) -> Path:
    with publishing(folder, "report", adopted=unlisted_report(folder / PAGE, TITLE)) as draft:
        export(analyses, draft)
        body = [tag("h1", TITLE), tag("p", f"Written on {date.today()}", class_="aside")]
        body += _summary(analyses) + _overview(analyses, draft)
        for index, analysis in enumerate(analyses):
            body += _details(analysis, index, draft)
        (draft / PAGE).write_text(page(TITLE, *body), encoding="utf-8")
    return folder / PAGE
