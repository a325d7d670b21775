"""Pictures of series.csv and rdf.csv."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..compare.comparison import Comparison
from ..compare.reference import Columns
from ..compare.units import PROBE_QUANTITIES, UNITS
from ..style import GREY, legend_text, panels

FEW_ROWS, MOST_MARKERS = 30, 80


def _over_time(axes: Axes, series: Columns, name: str, time_label: str | None) -> None:
    """Without a label, `time` only counts steps, and nothing lies between two of them."""
    few = len(series[name]) < FEW_ROWS
    style = "o" if not time_label else ".-" if few else "-"
    axes.plot(series["time"], series[name], style, label="miniapp", zorder=3)
    axes.set_xlabel(time_label or "step")
    axes.locator_params("x", nbins=5, integer=not time_label)


def observables(series: Columns, probes: list[str], time_label: str | None) -> Figure:
    """Those that change, or all if none does."""
    names = [name for name in series if name not in ("step", "time", *probes)]
    names = [name for name in names if np.ptp(series[name]) != 0] or names or ["step"]
    figure, all_axes = panels(len(names), (4, 2.8) if len(names) > 1 else (6, 3.8))
    for axes, name in zip(all_axes, names, strict=True):
        _over_time(axes, series, name, time_label)
        axes.set_title(name.replace("_", " "))
    return figure


def energies(series: Columns, time_label: str, unit: str) -> Figure:
    figure, (parts, drift) = panels(2, (5, 3.6))
    for name in ("kinetic", "potential", "total"):
        parts.plot(series["time"], series[f"{name}_energy"] / series["atoms"], label=name)
    parts.set(title=f"Energy per atom ({unit})", xlabel=time_label)
    parts.legend()
    total = series["total_energy"] / series["atoms"]
    drift.plot(series["time"], total - total[0], color="C2")
    drift.set(title=f"Change of the total energy per atom ({unit})", xlabel=time_label)
    return figure


def radial_distribution(table: Columns, unit: str) -> Figure:
    figure, (axes,) = panels(1, (6, 3.8))
    axes.axhline(1, color=GREY, linestyle="--", linewidth=1)
    axes.plot(table["r"], table["g"], color="black", label="all atoms", zorder=3)
    pairs = [name for name in table if name.startswith("g_")]
    for name in pairs:
        axes.plot(table["r"], table[name], linewidth=1.2, label=name[2:].replace("_", " with "))
    stages = [name for name in table if name.startswith("stage_")][:-1]
    for name in stages:
        axes.plot(table["r"], table[name], ":", linewidth=1.2, label=name.replace("_", " ", 1))
    axes.set(title="Radial distribution function", xlabel=f"r ({unit})", ylabel="g(r)")
    axes.set_xlim(0, table["r"][-1])
    axes.set_ylim(bottom=0)
    if pairs or stages:
        axes.legend(ncols=1 + len(pairs + stages) // 10)
    return figure


def start_of_straining(series: Columns, axis: str, rates: list[float]) -> int | None:
    """The first row from which the box grows at one of the rates, if the run came so far."""
    length = series[f"box_{axis}"]
    strain, time = np.diff(length) / length[:-1], np.diff(series["time"])
    matches = [np.isclose(strain, rate * time, rtol=1e-6, atol=0) for rate in rates]
    return next(map(int, np.flatnonzero(np.any(matches, axis=0))), None)


def stress_strain(series: Columns, starts: dict[str, int], unit: str) -> Figure:
    """`starts` has the first row of each axis that is strained. Tension is positive."""
    figure, (axes,) = panels(1, (6, 3.8))
    scale, unit = (1e-4, "GPa") if unit == "bar" else (1, unit)
    for axis, start in starts.items():
        length, pressure = series[f"box_{axis}"][start:], series[f"pressure_{axis}{axis}"][start:]
        axes.plot(length / length[0] - 1, -scale * pressure, label=f"along {axis}")
    axes.set(title="Stress against strain", xlabel="engineering strain")
    axes.set_ylabel(f"true stress ({unit})")
    axes.legend()
    return figure


def expansion(series: Columns, temperature_unit: str, length_unit: str) -> Figure:
    figure, (axes,) = panels(1, (6, 3.8))
    volume = series["volume"] / series["atoms"]
    dots = axes.scatter(series["temperature"], volume, c=series["step"], s=12)
    figure.colorbar(dots, ax=axes, label="step")
    axes.set(title="Volume against temperature", xlabel=f"temperature ({temperature_unit})")
    axes.set_ylabel(f"volume per atom ({length_unit}³)")
    return figure


def probes(
    series: Columns, kinds: dict[str, str], compared: list[Comparison], time_label: str | None
) -> Figure:
    names = list(dict.fromkeys([*kinds, *(each.column for each in compared)]))
    figure, all_axes = panels(len(names), (4.8, 3.2) if len(names) > 1 else (6, 3.8))
    for axes, name in zip(all_axes, names, strict=True):
        _over_time(axes, series, name, time_label)
        theirs = [each for each in compared if each.column == name]
        for each in theirs:
            # A record that is much longer than the run would squeeze it into a corner.
            shown = (each.time <= 1.1 * series["time"][-1]) | (
                each.time == each.time.min(initial=np.inf)
            )
            dense = np.count_nonzero(shown) > MOST_MARKERS
            axes.plot(
                each.time[shown],
                each.values[shown],
                "-" if dense else "o",
                linewidth=1,
                markerfacecolor="none",
                label=legend_text(each.label),
            )
        kind = kinds.get(name, "")
        axes.set_title(name)
        if kind in PROBE_QUANTITIES:
            axes.set_ylabel(f"{kind} ({UNITS['si'][PROBE_QUANTITIES[kind]]})")
        if theirs:
            axes.legend(fontsize=8)
    return figure
