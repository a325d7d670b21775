"""The sections of a report on one run, and on a probe."""

import math
import shlex
from pathlib import Path
from statistics import median
from xml.etree.ElementTree import Element

from ..analyse.efficiency import split_of
from ..analyse.machine import FIGURES, link_text
from ..read.results import Probe, Results, Sensors
from ..words import duration
from . import rank_charts
from .markup import table, tag
from .parts import figure_of, input_that_ran, machine_rows, number, shape

MOST_ROWS = 64
SENSORS = ["MHz", "°C at most", "Joules"]


def efficiency_table(repeats: list[list[Results]]) -> list[Element]:
    """A row for each list of repeats."""
    rows, names = [], []
    for runs in repeats:
        if each := [split.factors for run in runs if (split := split_of(run))]:
            names = list(each[0])
            factors = [median(factors[name] for factors in each) for name in names]
            rows.append([str(runs[0].ranks), *(f"{f:.0%}" for f in [*factors, math.prod(factors)])])
    text = (
        "The factors of the POP metrics. Load balance is the mean compute time over the longest. "
        "Transfer is what exchanges, sums and checks leave when nobody is late, and serialisation "
        "what other waiting leaves."
    )
    head = ["Ranks", *map(str.capitalize, names), "Parallel efficiency"]
    return [table(head, rows, "numbers"), tag("p", text, class_="aside")] if rows else []


def sensor_cells(sensors: Sensors | None) -> list[str]:
    values = (sensors.megahertz, sensors.most_celsius, sensors.joules) if sensors else [None] * 3
    return ["" if value is None else f"{value:,.0f}" for value in values]


def each_rank(run: Results, path: Path) -> list[Element]:
    if not split_of(run):
        return []
    caption = "A slow device has more time than work; under imbalance the two rise together."
    timers = ("compute", "halo", "reduce", "io")
    sensed = any(record.sensors for record in run.records)
    head = ["Rank", "Host", "Device", "CPUs", "Work", *(f"{name} (s)" for name in timers)]
    longest = sorted(range(run.ranks), key=lambda rank: -run.records[rank].timers["compute"])
    rows = [
        [
            *(str(rank), run.devices[rank]["host"], run.devices[rank]["address"]),
            *(run.job["cpus"][rank], f"{run.records[rank].work:.1%}"),
            *(f"{run.records[rank].timers[name]:.3f}" for name in timers),
            *sensor_cells(run.records[rank].sensors) * sensed,
        ]
        for rank in sorted(longest[:MOST_ROWS])
    ]
    parts = [figure_of(rank_charts.rank_times(run), path, caption)]
    if run.ranks > MOST_ROWS:
        parts.append(tag("p", f"The {MOST_ROWS} ranks that computed longest:", class_="aside"))
    return [*parts, table(head + SENSORS * sensed, rows, "numbers")]


def run_section(run: Results, index: int, folder: Path) -> list[Element]:
    state = "valid" if run.finished else "stopped early" if run.valid else "INVALID"
    rows = [
        ("Outcome", f"{state}, with the digest {run.digest}"),
        ("Rate", f"{number(run.rate)} {run.unit}, over {duration(run.seconds)}"),
        ("Size", f"{shape(run.size)}, on {shape(run.decomposition)} ranks"),
    ]
    if pace := [spell.seconds / spell.steps for spell in run.spells]:
        low, middle, high = map(duration, (min(pace), median(pace), max(pace)))
        rows.append(("A step", f"{middle}, from {low} to {high} over the spells of the loop"))
    exposed, hidden = (run.timers[name].mean for name in ("halo", "halo_hidden"))
    if exposed or hidden:
        rows.append(("Halos", f"{exposed:.3g} s exposed, and {hidden:.3g} s behind the interior"))
    if run.joules:
        per_joule = f"{number(run.work / run.joules)} {run.unit.removesuffix('s')}J"
        rows.append(("Energy of the GPUs", f"{number(run.joules)} J: {per_joule}"))
    machine = machine_rows(run, "Devices")
    if run.job:
        machine.append(("Command", shlex.join(word or "?" for word in run.job["command"])))
    return [
        table([], rows, "words"),
        *efficiency_table([[run]]),
        *each_rank(run, folder / f"ranks-{index + 1}.png"),
        *(tag("h3", "Machine and build"), table([], machine, "words")),
        *(tag("h3", "The input that ran"), input_that_ran(run)),
    ]


def probe_section(probe: Probe, index: int, folder: Path) -> list[Element]:
    def cell(fields: dict[str, object], name: str) -> Element | str:
        text = number(float(str(fields[name]))) if name in fields else ""
        return tag("mark", text) if name in str(fields.get("outliers")) else text

    rows: list[list[Element | str]] = [
        [
            *(str(rank), fields.get("host", ""), fields.get("address", "")),
            *(cell(fields, name) for name in FIGURES),
        ]
        for rank, fields in enumerate(probe.ranks)
    ]
    parts = [tag("h3", f"Devices: {probe.device}")]
    parts.append(table(["Rank", "Host", "Device", *FIGURES.values()], rows, "numbers"))
    links = [
        [
            name,
            *(link_text(link) if link else "" for link in (each.within_node, each.between_nodes)),
            f"{number(min(each.together))} to {number(max(each.together))}",
            duration(each.global_sum_s),
        ]
        for name, each in probe.transports.items()
    ]
    head = [
        "Transport",
        "Within a node",
        "Between nodes",
        "All at once (GB/s per rank)",
        "Global sum",
    ]
    parts += [tag("h3", "Links"), table(head, links, "numbers")] if links else []
    caption = "Yellow is fast. A red cross marks a slow link, and a blank pair was not measured."
    for order, (name, each) in enumerate(probe.transports.items(), 1):
        figure = rank_charts.link_matrix(name, each, len(probe.ranks))
        parts.append(figure_of(figure, folder / f"links-{index + 1}-{order}.png", caption))
    return parts
