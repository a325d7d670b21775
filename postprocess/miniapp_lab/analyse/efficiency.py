"""A run's parallel efficiency, as the product of the three factors of the POP metrics.

POP replays a trace on an ideal network. Here the busiest rank's median exchange stands for what
the network costs, and the rest of its waiting is serialisation.
"""

from dataclasses import dataclass
from statistics import fmean

from ..read.results import RankRecord, Results


@dataclass(frozen=True)
class Split:
    """Seconds of the loop, on the rank that computed longest."""

    busiest: RankRecord
    mean_compute: float
    exchanges: float
    sums: float  # with the checks
    loop: float

    @property
    def compute(self) -> float:
        return self.busiest.timers["compute"]

    @property
    def waiting(self) -> float:
        return max(self.loop - self.compute - self.exchanges - self.sums, 0)

    @property
    def factors(self) -> dict[str, float]:
        ideal = self.compute + self.waiting
        return {
            "load balance": self.mean_compute / self.compute,
            "serialisation": self.compute / ideal,
            "transfer": ideal / self.loop,
        }


def split_of(run: Results) -> Split | None:
    """None for a run that took no steps, or has no record of each rank."""
    if not run.records or not run.steps or not run.timers["compute"].max:
        return None
    busiest = max(run.records, key=lambda record: record.timers["compute"])
    return Split(
        busiest,
        fmean(record.timers["compute"] for record in run.records),
        min(busiest.exchanges * busiest.median_seconds, busiest.timers["halo"]),
        run.timers["reduce"].min,
        run.timers["loop"].max,
    )
