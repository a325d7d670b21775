"""From a study's valid runs to its curve, and what the curve says."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from ..errors import FAILED, INVALID
from ..read.results import Results
from ..run.runs import Run
from ..run.study import Study
from .efficiency import split_of
from .problem import depends_on_ranks

GOOD_EFFICIENCY = 0.75
PHASES = ("compute", "halo", "reduce")
LOSSES = {
    "compute": "slower computing (less work per rank, ghost layers, or shared hardware)",
    "imbalance": "load imbalance",
    "slow rank": "a rank that takes longer for its work",
    "waiting": "ranks that wait for one another in turn",
    "halo": "the halo exchange",
    "reduce": "global sums and checks",
    "io": "writing files",
}


class Range(NamedTuple):
    """Over repeats."""

    median: float
    min: float
    max: float


def range_of(values: Iterable[float]) -> Range:
    ordered = sorted(values)
    return Range(median(ordered), ordered[0], ordered[-1])


@dataclass(frozen=True)
class Point:
    ranks: int
    runs: list[Results]

    def over(self, measure: Callable[[Results], float]) -> Range:
        return range_of(map(measure, self.runs))

    @property
    def seconds(self) -> Range:
        return self.over(lambda run: run.seconds)

    @property
    def rate(self) -> Range:
        return self.over(lambda run: run.rate)

    @property
    def imbalance(self) -> Range:
        return self.over(lambda run: run.imbalance)

    def phase(self, name: str) -> float:
        return self.over(lambda run: run.timers[name].mean).median

    def cost(self, name: str) -> float:
        return self.over(lambda run: costs_of(run)[name]).median


def costs_of(run: Results) -> dict[str, float]:
    """The loop's rank-seconds per unit of work, by cause.

    Waiting for the slowest rank shows in the others' halo and reduce timers. It is imbalance as far
    as that rank has more work. Older results tell neither that, nor exchanges from other waiting.
    """
    compute, halo, reduce = (run.timers[name] for name in PHASES)
    loop, behind = run.timers["loop"].max, compute.max - compute.mean
    seconds = {"compute": compute.mean, "io": run.seconds - loop}
    if split := split_of(run):
        uneven = min(max(compute.mean * (run.ranks * split.busiest.work - 1), 0), behind)
        seconds |= {"imbalance": uneven, "slow rank": behind - uneven, "waiting": split.waiting}
        seconds |= {"halo": split.exchanges, "reduce": split.sums}
    else:
        rest = loop - compute.max
        share = halo.min / (halo.min + reduce.min) if halo.min else 0
        seconds |= {"imbalance": behind, "halo": rest * share, "reduce": rest * (1 - share)}
    return {name: run.ranks * seconds.get(name, 0) / run.work for name in LOSSES}


@dataclass(frozen=True)
class Curve:
    study: Study
    label: str
    runs: list[Run]
    points: list[Point]

    @property
    def example(self) -> Results:
        return self.points[0].runs[0]

    @property
    def rate_per_rank(self) -> float:
        """The base of speed-up and efficiency, from the smallest rank count."""
        return self.points[0].rate.median / self.points[0].ranks

    def speed_up(self, point: Point) -> Range:
        return range_of(run.rate / self.rate_per_rank for run in point.runs)

    def efficiency(self, point: Point) -> Range:
        return Range(*(value / point.ranks for value in self.speed_up(point)))

    def largest_efficient(self) -> Point:
        return [p for p in self.points if self.efficiency(p).median >= GOOD_EFFICIENCY][-1]

    def limiting_point(self) -> Point:
        """The first past the largest efficient one, or else the last."""
        later = [p for p in self.points if p.ranks > self.largest_efficient().ranks]
        return later[0] if later else self.points[-1]

    def losses(self, point: Point) -> dict[str, float]:
        """The shares of the loop's time that the smallest rank count did not need."""
        total = point.ranks / point.rate.median
        return {name: (point.cost(name) - self.points[0].cost(name)) / total for name in LOSSES}

    def digests(self) -> dict[str, list[int]]:
        """Each digest, with the rank counts that gave it."""
        found: dict[str, list[int]] = {}
        for point in self.points:
            for digest in dict.fromkeys(run.digest for run in point.runs):
                found.setdefault(digest, []).append(point.ranks)
        return found

    @property
    def digests_agree(self) -> bool:
        """Where each rank count has its own, only repeats must."""
        if self.points and not depends_on_ranks(self.example, self.study.mode == "weak"):
            return len(self.digests()) == 1
        return all(len({run.digest for run in point.runs}) == 1 for point in self.points)

    @property
    def short_of_runs(self) -> list[int]:
        return [ranks for ranks in self.study.ranks if self.study.missing(ranks, self.runs)]

    @property
    def exit_code(self) -> int:
        if not self.digests_agree or any(run.state == "invalid" for run in self.runs):
            return INVALID
        return FAILED if self.short_of_runs else 0


def curve_of(study: Study, label: str, with_io: bool = False) -> Curve:
    runs = study.runs()
    valid = [run.results.with_io() if with_io else run.results for run in runs if run.results]
    counts = sorted({run.ranks for run in valid})
    points = [Point(ranks, [run for run in valid if run.ranks == ranks]) for ranks in counts]
    return Curve(study, label, runs, points)
