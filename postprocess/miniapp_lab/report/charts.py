"""The figures of a report."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from ..analyse.projection import Projection
from ..analyse.scaling import GOOD_EFFICIENCY, PHASES, Curve, Range
from ..read.results import Probe
from ..style import GREY, legend_text, panels
from ..words import counted

MARKERS = "os^Dv<>P"
PHASE_COLOURS = {"compute": "C0", "halo": "C4", "reduce": "C2", "sums": "C2", "waiting": "C7"}
PHASE_COLOURS["io"] = "C1"


def plain_numbers(axis: Axis) -> None:
    """For a logarithmic axis, once its limits are known."""
    low, high = axis.get_view_interval()
    steps = (1, 1.5, 2, 3, 4, 6, 8) if high < 8 * low else (1, 2, 5) if high < 500 * low else (1,)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def _rank_axis(axes: Axes, counts: list[int]) -> None:
    """A tick at every rank count whose label has room."""
    counts = sorted(set(counts))
    room = (counts[-1] / counts[0]) ** (1 / 9)
    ticks = counts[:1]
    for count in counts:
        if count > ticks[-1] * room:
            ticks.append(count)
    axes.set_xscale("log")
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("ranks")


def _efficiency_axis(axes: Axes) -> None:
    axes.axhline(1, color=GREY, linestyle="--", linewidth=1)
    axes.axhline(GOOD_EFFICIENCY, color=GREY, linestyle=":", linewidth=1)
    top = max(1.08, axes.get_ylim()[1])
    axes.set_ylim(0, top)
    axes.set_yticks(np.arange(0, top, 0.25 if top < 2 else round(top / 2) / 4))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _spread(axes: Axes, curve: Curve, ranges: list[Range], index: int, label: str = "") -> None:
    middle, low, high = np.array(ranges).T
    axes.errorbar(
        [point.ranks for point in curve.points],
        middle,
        yerr=(middle - low, high - middle),
        color=f"C{index}",
        marker=MARKERS[index % len(MARKERS)],
        label=legend_text(label or curve.label),
    )


def scaling(curves: dict[int, Curve]) -> Figure:
    """Studies of one mode. Their keys pick the colours, which stay the same in all figures."""
    figure, (time, speed_up, efficiency) = panels(3, (3.7, 3.6))
    counts = sorted(point.ranks for curve in curves.values() for point in curve.points)
    ends = np.array([counts[0], counts[-1]])
    strong = all(curve.study.mode == "strong" for curve in curves.values())
    for index, curve in curves.items():
        base = curve.points[0]
        ideal = base.seconds.median * (base.ranks / ends if strong else np.ones(2))
        time.plot(ends, ideal, color=GREY, linestyle="--", linewidth=1)
        _spread(time, curve, [point.seconds for point in curve.points], index)
        _spread(speed_up, curve, [curve.speed_up(point) for point in curve.points], index)
        _spread(efficiency, curve, [curve.efficiency(point) for point in curve.points], index)
    speed_up.plot(ends, ends, color=GREY, linestyle="--", linewidth=1, label="ideal", zorder=1)

    with_io = any(curve.example.counts_io for curve in curves.values())
    time.set_title("Time with file output (s)" if with_io else "Time in the loop (s)")
    if strong:
        time.set_yscale("log")
        plain_numbers(time.yaxis)
    else:
        time.set_ylim(0, 1.05 * time.get_ylim()[1])
    speed_up.set(yscale="log", title="Speed-up" if strong else "Scaled speed-up")
    plain_numbers(speed_up.yaxis)
    speed_up.legend(loc="upper left").set_in_layout(False)
    efficiency.set_title(f"{'Strong' if strong else 'Weak'}-scaling efficiency")
    _efficiency_axis(efficiency)
    for axes in figure.axes:
        _rank_axis(axes, counts)
    return figure


def _stack(axes: Axes, counts: list[int], parts: dict[str, list[float]]) -> None:
    """Each rank count's shares of the time."""
    total, bottom = np.sum(list(parts.values()), axis=0), np.zeros(len(counts))
    places = np.arange(len(counts))
    for name, values in parts.items():
        axes.bar(places, values / total, 0.7, bottom=bottom, color=PHASE_COLOURS[name], label=name)
        bottom += values / total
    every = 1 + len(counts) // 9
    axes.set_xticks(places[::every], [str(count) for count in counts[::every]])
    axes.set(xlabel="ranks", ylim=(0, 1))
    axes.xaxis.grid(False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)


def phases(curve: Curve, index: int) -> Figure:
    figure, (shares, imbalance) = panels(2, (5.55, 3.1))
    counts = [point.ranks for point in curve.points]
    _stack(shares, counts, {name: [p.phase(name) for p in curve.points] for name in PHASES})
    shares.set_title("Share of the loop in each phase")
    _spread(imbalance, curve, [point.imbalance for point in curve.points], index)
    _rank_axis(imbalance, counts)
    imbalance.set_title("Imbalance: the longest compute time over the mean")
    imbalance.set_ylim(0, max(0.1, imbalance.get_ylim()[1]))
    imbalance.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
    imbalance.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def roofline(curve: Curve, probe: Probe, index: int) -> Figure | None:
    """None if the runs did not count their flops and bytes."""
    if not curve.example.achieved:
        return None
    reached = {
        point.ranks: np.median([(a.flops_per_byte, a.gflop_per_s / point.ranks) for a in found], 0)
        for point in curve.points
        if (found := [run.achieved for run in point.runs if run.achieved])
    }
    figure, (axes,) = panels(1, (8, 3.8))
    intensity = [place[0] for place in reached.values()]
    ridges = [peak / probe.copy_gb_per_s for peak in probe.gflop_per_s.values()]
    left, right = min(*intensity, *ridges) / 8, max(*intensity, *ridges) * 8
    for precision, peak in probe.gflop_per_s.items():
        used = precision == curve.example.achieved.precision
        axes.plot(
            [left, peak / probe.copy_gb_per_s, right],
            [left * probe.copy_gb_per_s, peak, peak],
            color="black" if used else GREY,
            linestyle="-" if used else ":",
            label=f"{precision}: {peak:.0f} GFlop/s",
        )
    for order, (ranks, place) in enumerate(reached.items()):
        fading = 1 - 0.7 * order / len(reached)
        marker, label = MARKERS[order % len(MARKERS)], counted(ranks, "rank")
        axes.plot(*place, marker, color=f"C{index}", alpha=fading, label=label)
    axes.set(xscale="log", yscale="log", xlim=(left, right))
    axes.set(xlabel="flops per byte", ylabel="GFlop/s per rank")
    axes.set_title(f"Roofline of {probe.device}, which copies {probe.copy_gb_per_s:.0f} GB/s")
    plain_numbers(axes.xaxis)
    plain_numbers(axes.yaxis)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def projection(curve: Curve, projected: Projection, index: int) -> Figure:
    figure, (efficiency, shares) = panels(2, (5.55, 3.4))
    rows = projected.rows
    counts = [row.ranks for row in rows]
    low, high = np.array([row.efficiency_range for row in rows]).T
    efficiency.axvspan(
        projected.fitted_on[0], projected.fitted_on[-1], color="#f0f0f0", zorder=0, label="fitted"
    )
    efficiency.fill_between(counts, low, high, color="black", alpha=0.12, linewidth=0)
    efficiency.plot(counts, [row.efficiency for row in rows], "k-.", label="projected")
    _spread(efficiency, curve, [curve.efficiency(p) for p in curve.points], index, "measured")
    efficiency.set_title("PROJECTION, not a measurement: efficiency")
    efficiency.legend()
    _efficiency_axis(efficiency)
    _rank_axis(efficiency, counts)
    _stack(shares, counts, {name: [row.seconds[name] for row in rows] for name in rows[0].seconds})
    shares.set_title("PROJECTION: share of a step")
    return figure
