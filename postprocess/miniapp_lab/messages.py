"""What a rank with neighbours on every side sends, worked out from a run's size and input."""

import functools
import math
from dataclasses import dataclass, replace

from .results import Results

# The reach of the neighbour list in mean particle spacings, where the results do not give it: that
# of a Lennard-Jones liquid. Copper's EAM table is within 2% of it.
USUAL_MD_REACH = 2.65


@dataclass(frozen=True)
class Traffic:
    """Of one rank in one step. Elements are cells or particles."""

    elements: float
    ghosts: float
    messages: float
    bytes: float
    sums: float


@dataclass(frozen=True)
class Layout:
    """Lengths are in cells, or in mean particle spacings."""

    extent: tuple[float, ...]
    grid: tuple[int, ...]
    periodic: tuple[bool, ...]
    depth: float
    ghost_bytes: int
    exchanges_per_step: float
    sums_per_step: float
    slab_axis: int | None

    @property
    def box(self) -> tuple[float, ...]:
        return tuple(length / cuts for length, cuts in zip(self.extent, self.grid, strict=True))

    def traffic(self) -> Traffic:
        held, blocks = 1.0, 1
        for length, cuts, periodic in zip(self.box, self.grid, self.periodic, strict=True):
            sides = 2 if cuts > 2 or (cuts == 2 and periodic) else cuts - 1
            held *= length + sides * self.depth
            blocks *= min(cuts, 3)
        ghosts = held - math.prod(self.box)
        return Traffic(
            elements=math.prod(self.box),
            ghosts=ghosts,
            messages=(blocks - 1) * self.exchanges_per_step,
            bytes=ghosts * self.ghost_bytes * self.exchanges_per_step,
            sums=self.sums_per_step,
        )

    def on(self, ranks: int, weak: bool) -> "Layout | None":
        """On the grid that miniapp would choose. None if a box gets thinner than its halo."""
        shape = tuple(1.0 for _ in self.extent) if weak else self.extent
        grid = _best_grid(shape, ranks)
        if self.slab_axis is not None:
            grid = tuple(ranks if axis == self.slab_axis else 1 for axis in range(len(shape)))
        grown = tuple(length * cuts for length, cuts in zip(self.box, grid, strict=True))
        layout = replace(self, grid=grid, extent=grown if weak else self.extent)
        return layout if min(layout.box) >= min(self.depth, *self.extent) else None


def _grids(dims: int, ranks: int) -> list[tuple[int, ...]]:
    if dims == 1:
        return [(ranks,)]
    divisors = [count for count in range(1, ranks + 1) if ranks % count == 0]
    return [(count, *rest) for count in divisors for rest in _grids(dims - 1, ranks // count)]


@functools.cache
def _best_grid(shape: tuple[float, ...], ranks: int) -> tuple[int, ...]:
    def area_cut(grid: tuple[int, ...]) -> float:
        return round(sum((cuts - 1) / side for cuts, side in zip(grid, shape, strict=True)), 12)

    return min(_grids(len(shape), ranks), key=area_cut)


def _slab_axis(run: Results) -> int | None:
    return len(run.size) - 1 if run.input["parallel"]["decomposition"] == "slab" else None


def _particle_extent(run: Results, count: float | None) -> tuple[float, ...]:
    per_length = ((count or 0) / math.prod(run.size)) ** (1 / len(run.size))
    return tuple(length * per_length for length in run.size)


def _heat(run: Results) -> Layout:
    heat = run.input["heat"]
    return Layout(
        extent=tuple(run.size),
        grid=tuple(run.decomposition),
        periodic=tuple(
            heat[f"boundary_{axis}_min"] == "periodic" for axis in "xyz"[: len(run.size)]
        ),
        depth=heat["steps_per_pass"],
        ghost_bytes=4 if heat["precision"] == "single" else 8,
        exchanges_per_step=1 / heat["steps_per_pass"],
        sums_per_step=0,
        slab_axis=_slab_axis(run),
    )


def _md(run: Results) -> Layout:
    md = run.input["md"]
    cutoff = max(section.get("cutoff") or 0 for section in run.input.values())
    known = cutoff and md["density"]
    exchanges = 2 if md["potential"] == "eam" else 1
    position_bytes = 16 if md["precision"] == "mixed" else 24
    return Layout(
        extent=_particle_extent(run, run.observables["atoms"]),
        grid=tuple(run.decomposition),
        periodic=(True, True, True),
        depth=(cutoff + md["skin"]) * md["density"] ** (1 / 3) if known else USUAL_MD_REACH,
        ghost_bytes=(position_bytes + 8 * (exchanges - 1)) // exchanges,
        exchanges_per_step=exchanges,
        sums_per_step=1 / max(md["rebuild_every"], 1) + (md["thermostat"] == "nose-hoover"),
        slab_axis=_slab_axis(run),
    )


LAYOUTS = {"heat": _heat, "md": _md}


def layout_of(run: Results) -> Layout:
    return LAYOUTS[run.workload](run)
