"""The figures that show each rank, or each pair of ranks."""

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..read.results import Results, Transport
from ..style import GREY, panels
from .charts import PHASE_COLOURS, plain_numbers

MOST_LINES = 8


def rank_times(run: Results) -> Figure:
    figure, (phases, work, pace) = panels(3, (3.7, 3.3))
    edges, bottom = np.arange(run.ranks + 1) - 0.5, np.zeros(run.ranks)
    for name in ("compute", "halo", "reduce", "io"):
        top = bottom + [record.timers[name] for record in run.records]
        phases.stairs(top, edges, baseline=bottom, fill=True, color=PHASE_COLOURS[name], label=name)
        bottom = top
    phases.set(title="Seconds in each phase", ylim=(0, 1.3 * bottom.max()))
    phases.legend(ncols=2, handlelength=1, loc="upper center")

    compute = np.array([record.timers["compute"] for record in run.records])
    work.plot([run.ranks * record.work for record in run.records], "s", color="C1", label="work")
    work.plot(compute / compute.mean(), "o", color="C0", markersize=4, label="compute time")
    work.axhline(1, color=GREY, linestyle="--", linewidth=1)
    work.set(title="Work and time, over the mean", ylim=(0, 1.15 * work.get_ylim()[1]))
    work.legend()
    for axes in (phases, work):
        axes.set(xlabel="rank", xlim=(edges[0], edges[-1]))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    steps = np.cumsum([0, *(spell.steps for spell in run.spells)])
    pace.stairs(
        [1e3 * s.seconds / s.steps for s in run.spells], steps, baseline=None, color="black"
    )
    pace.set(title="Milliseconds per step", xlabel="steps taken")
    pace.set_ylim(0, 1.1 * pace.get_ylim()[1])
    pace.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def link_matrix(name: str, transport: Transport, ranks: int) -> Figure:
    """Beyond 256 ranks, a square shows the worst link of a block."""
    figure, both = panels(2, (5.55, 4.2))
    block = 1 + (ranks - 1) // 256
    side = 1 + (ranks - 1) // block
    latency, bandwidth = np.full((2, side, side), np.nan)
    for pair in transport.pairs:
        a, b = (rank // block for rank in pair.ranks)
        latency[a, b] = latency[b, a] = np.fmax(latency[a, b], 1e6 * pair.link.latency_s)
        bandwidth[a, b] = bandwidth[b, a] = np.fmin(bandwidth[a, b], pair.link.gb_per_s)
    slow = [ends for p in transport.pairs if p.slow for ends in (p.ranks, p.ranks[::-1])]
    end = side * block - 0.5
    for axes, values, title, colours in zip(
        both,
        (latency, bandwidth),
        ("latency (µs)", "bandwidth (GB/s)"),
        ("viridis_r", "viridis"),
        strict=True,
    ):
        scale = LogNorm(np.nanmin(values) / 1.5, np.nanmax(values) * 1.5)
        image = axes.imshow(values, colours, scale, extent=(-0.5, end, end, -0.5))
        plain_numbers(figure.colorbar(image).ax.yaxis)
        axes.plot([a for a, _ in slow], [b for _, b in slow], "x", color="red", markeredgewidth=2)
        axes.set(title=f"{name}: {title}", xlabel="rank", ylabel="rank")
        axes.grid(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
    return figure


def burn_in(cases: dict[str, dict[int, Results]], marked: set[int]) -> Figure:
    """Each device's rate as the time goes by. Those that a finding names have colours."""
    figure, each = panels(len(cases), (3.7, 3.3))
    for axes, (name, runs) in zip(each, cases.items(), strict=True):
        named = sorted(marked if len(runs) > MOST_LINES else runs)[:MOST_LINES]
        for rank, run in runs.items():
            seconds = np.cumsum([0, *(spell.seconds for spell in run.spells)])
            rates = [run.work / run.steps * spell.steps / spell.seconds for spell in run.spells]
            style = (
                {"color": f"C{named.index(rank)}", "label": f"rank {rank}"}
                if rank in named
                else {"color": GREY, "zorder": 0}
            )
            axes.stairs(rates, seconds, baseline=None, linewidth=1.5, **style)
        axes.set(title=f"{name} ({next(iter(runs.values())).unit})", xlabel="seconds")
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        if set(named) & set(runs):
            axes.legend(ncols=2, handlelength=1, loc="lower center")
    return figure
