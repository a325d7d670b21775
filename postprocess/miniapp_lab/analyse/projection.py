"""A model of one step's time, fitted to a study and carried to rank counts that were not run.

    step    = compute + halo + sums + waiting
    compute = a * elements + b * ghosts + c
    halo    = latency * messages + bytes / bandwidth + d * bytes
    sums    = latency * (global sums) * log2(ranks) + e * elements
    waiting = f * elements * sqrt(log2(ranks))

The factors a to f are fitted to the timers, and may not be negative. Without link figures, latency
and bandwidth are fitted too. The root is how the slowest of many ranks falls behind their mean.

Peer links carry all messages of an exchange at once. So within a node they have a latency for each
exchange and sum, and a cost per byte, which are fitted to the runs that used no other link.
"""

import itertools
import math
import random
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from ..read.results import Link, Results
from .efficiency import split_of
from .messages import LAYOUTS, Layout, Traffic, layout_of
from .scaling import Curve, Point

RESAMPLINGS = 40


def _fit(rows: list[list[float]], values: list[float], scales: list[float]) -> list[float]:
    """Least squares of errors over `scales`, without negative factors.

    With so few terms it tries every subset. Of equally good ones the first and smallest wins.
    """
    matrix = np.array(rows) / np.array(scales)[:, None]
    wanted = np.array(values) / np.array(scales)
    norms = np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    terms = len(norms)
    best, least = np.zeros(terms), float(wanted @ wanted)
    for size in range(1, terms + 1):
        for subset in map(list, itertools.combinations(range(terms), size)):
            factors = np.zeros(terms)
            solution = np.linalg.lstsq(matrix[:, subset] / norms[subset], wanted, rcond=1e-9)[0]
            factors[subset] = solution / norms[subset]
            error = float(np.sum((matrix @ factors - wanted) ** 2))
            if factors.min() >= 0 and error < least - 1e-12:
                best, least = factors, error
    return [float(factor) for factor in best]


def _compute_terms(traffic: Traffic) -> list[float]:
    return [traffic.elements, traffic.ghosts, 1]


def _other_terms(traffic: Traffic, ranks: int) -> list[float]:
    return [traffic.elements, traffic.elements * math.sqrt(math.log2(ranks))]


@dataclass(frozen=True)
class Model:
    compute: list[float]  # a, b and c
    latency: float
    seconds_per_byte: float
    exposed: float  # the share of an exchange that overlap did not hide
    other: list[float]  # e and f
    node_ranks: int  # the most that peer links alone have joined, or 0
    peer_latency: float
    peer_seconds_per_byte: float

    def seconds(self, traffic: Traffic, ranks: int) -> dict[str, float]:
        compute = float(np.dot(self.compute, _compute_terms(traffic)))
        halo = self.latency * traffic.messages + self.seconds_per_byte * traffic.bytes
        one_sum = self.latency * math.log2(ranks)
        if 1 < ranks <= self.node_ranks:
            halo = (
                self.peer_latency * traffic.exchanges + self.peer_seconds_per_byte * traffic.bytes
            )
            one_sum = self.peer_latency
        checks, waiting = np.multiply(self.other, _other_terms(traffic, ranks))
        return {
            "compute": compute,
            "halo": max(self.exposed * halo, halo - compute),
            "sums": one_sum * traffic.sums + checks,
            "waiting": waiting,
        }


def _fit_halo(
    traffic: list[Traffic], halo: list[float], step: list[float], link: Link | None
) -> tuple[float, float]:
    """Seconds per message and per byte. With a link, only the cost of packing is unknown."""
    if not link:
        per_byte, latency = _fit([[t.bytes, t.messages] for t in traffic], halo, step)
        return latency, per_byte
    on_wire = 1e-9 / link.gb_per_s
    packing = [
        seconds - link.latency_s * t.messages - on_wire * t.bytes
        for seconds, t in zip(halo, traffic, strict=True)
    ]
    return link.latency_s, on_wire + _fit([[t.bytes] for t in traffic], packing, step)[0]


def _exchange_seconds(run: Results) -> float:
    """In a step, without waiting. In older results, the rank that waited least comes nearest."""
    split = split_of(run)
    return (split.exchanges if split else run.timers["halo"].min) / run.steps


def _fit_model(points: list[Point], link: Link | None) -> Model:
    """Compute and halo each to their own timers, and the rest to what those leave of a step."""

    def per_step(timer: str, of: str) -> list[float]:
        return [
            median(getattr(run.timers[timer], of) / run.steps for run in point.runs)
            for point in points
        ]

    traffic = [layout_of(point.runs[0]).traffic() for point in points]
    step, compute = per_step("loop", "max"), per_step("compute", "mean")
    exposed = [median(map(_exchange_seconds, point.runs)) for point in points]
    halo = list(np.add(exposed, per_step("halo_hidden", "min")))

    near = sum(point.runs[0].carried_by in ("none", "peer") for point in points)
    near *= any(point.runs[0].carried_by == "peer" for point in points)
    peer_per_byte = peer_latency = 0.0
    if near:
        terms = [[t.bytes, t.exchanges] for t in traffic[:near]]
        peer_per_byte, peer_latency = _fit(terms, halo[:near], step[:near])
    if near < len(points):
        latency, per_byte = _fit_halo(traffic[near:], halo[near:], step[near:], link)
    elif link:
        latency, per_byte = link.latency_s, max(1e-9 / link.gb_per_s, peer_per_byte)
    else:
        latency, per_byte = peer_latency, peer_per_byte
    share = sum(exposed) / sum(halo) if sum(halo) else 1
    factors = _fit([_compute_terms(t) for t in traffic], compute, step)

    node_ranks = points[near - 1].ranks if near else 0
    known = Model(
        factors, latency, per_byte, share, [0, 0], node_ranks, peer_latency, peer_per_byte
    )
    pairs = [(t, point.ranks) for t, point in zip(traffic, points, strict=True)]
    unexplained = [s - sum(known.seconds(*p).values()) for s, p in zip(step, pairs, strict=True)]
    other = _fit([_other_terms(*pair) for pair in pairs], unexplained, step)
    return replace(known, other=other)


@dataclass(frozen=True)
class Projected:
    ranks: int
    traffic: Traffic
    seconds: dict[str, float]  # of one step, by part
    rate: float
    efficiency: float
    efficiency_range: tuple[float, float]  # from the spread of the repeats alone
    measured_rate: float | None

    @property
    def error(self) -> float | None:
        return self.rate / self.measured_rate - 1 if self.measured_rate else None


@dataclass(frozen=True)
class Projection:
    model: Model
    link: Link | None
    fitted_on: list[int]
    rows: list[Projected]

    @property
    def tested(self) -> list[Projected]:
        """The rank counts that were measured, but kept from the fit."""
        return [row for row in self.rows if row.measured_rate and row.ranks not in self.fitted_on]


@dataclass(frozen=True)
class Request:
    most_ranks: int = 4096
    fit_up_to: float = math.inf
    link: Link | None = None


def _layouts(curve: Curve, most_ranks: int) -> dict[int, Layout]:
    """Measured rank counts keep the grid that they ran on."""
    layouts = {point.ranks: layout_of(point.runs[0]) for point in curve.points}
    last = curve.points[-1].ranks
    counts = {2**power for power in range(most_ranks.bit_length())} | {most_ranks}
    for ranks in sorted(count for count in counts if count > last):
        if layout := layouts[last].on(ranks, curve.study.mode == "weak"):
            layouts[ranks] = layout
    return layouts


def _work_per_element(run: Results) -> float:
    return run.work / run.steps / math.prod(layout_of(run).extent)


def project(curve: Curve, request: Request, link: Link | None) -> Projection | str:
    """Or the reason why there is none."""
    points = [point for point in curve.points if point.ranks <= request.fit_up_to]
    if len(points) < 2:
        return "it needs valid runs on two rank counts or more"
    if curve.example.counts_io:
        return "its model leaves out file output"
    if curve.example.workload not in LAYOUTS:
        return f"its model of halo exchanges does not describe {curve.example.workload}"

    model = _fit_model(points, link)
    draw = random.Random(1).choices
    others = [
        _fit_model([Point(p.ranks, draw(p.runs, k=len(p.runs))) for p in points], link)
        for _ in range(RESAMPLINGS)
    ]
    measured = {point.ranks: point.rate.median for point in curve.points}
    rows = []
    for ranks, layout in _layouts(curve, request.most_ranks).items():
        traffic = layout.traffic()
        work = _work_per_element(curve.example) * traffic.elements * ranks
        rate, *rates = (work / sum(m.seconds(traffic, ranks).values()) for m in [model, *others])
        ideal = ranks * curve.rate_per_rank
        low, high = np.percentile(rates, [5, 95]) / ideal
        seconds = model.seconds(traffic, ranks)
        rows.append(
            Projected(ranks, traffic, seconds, rate, rate / ideal, (low, high), measured.get(ranks))
        )
    return Projection(model, link, [point.ranks for point in points], rows)
