"""What a rank with neighbours on every side sends, worked out from a run's size and input."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..read.results import Json, Results

CELLS_PER_REACH = (4, 1, 1)
# From this size down, every rank has the whole of a multigrid level.
GATHERED_ON_GPUS, GATHERED_ON_CORES = 2**16, 2**12

# What is sent of a ghost. An SPH particle's flow is its velocity and density.
POSITION_BYTES = {"double": 24, "mixed": 16}
FLOW_BYTES = {"double": 32, "mixed": 16}
EMBEDDING_BYTES = {"double": 8, "mixed": 4}
FORCE_BYTES = 24

# Of MD's bytes per step, as docs/probes.md counts them.
ATOM_BYTES, NEIGHBOUR_BYTES = 96, 4


@dataclass(frozen=True)
class Traffic:
    """Of one rank in one step. Elements are cells or particles."""

    elements: float
    ghosts: float
    exchanges: float
    messages: float
    bytes: float
    sums: float


@dataclass(frozen=True)
class Tank:
    """SPH chooses the grid of ranks for the tank, and then moves the cuts into the fluid."""

    extent: tuple[float, ...]
    wall: int
    free_surface: bool


@dataclass(frozen=True)
class Layout:
    """Lengths are in cells, or in mean particle spacings."""

    extent: tuple[float, ...]
    grid: tuple[int, ...]
    periodic: tuple[bool, ...]
    depth: float
    ghost_bytes: int  # in one exchange, on average
    exchanges_per_step: float
    sums_per_step: float
    slabs: bool
    tank: Tank | None = None
    cut_between_cells: bool = False

    @property
    def box(self) -> tuple[float, ...]:
        return _boxes(self.extent, self.grid)

    def traffic(self) -> Traffic:
        """`held` is the box with its ghosts, and `blocks` the ranks that it reaches into."""
        held, blocks = 1.0, 1
        for length, cuts, periodic in zip(self.box, self.grid, self.periodic, strict=True):
            sides = 2 if cuts > 2 or (cuts == 2 and periodic) else cuts - 1
            held *= length + sides * self.depth
            blocks *= min(cuts, 3)
        ghosts = held - math.prod(self.box)
        return Traffic(
            elements=math.prod(self.box),
            ghosts=ghosts,
            exchanges=(blocks > 1) * self.exchanges_per_step,
            messages=(blocks - 1) * self.exchanges_per_step,
            bytes=ghosts * self.ghost_bytes * self.exchanges_per_step,
            sums=self.sums_per_step,
        )

    def on(self, ranks: int, weak: bool) -> "Layout | None":
        """On the grid that miniapp would choose. None if a box gets thinner than its halo."""
        dims, extent = len(self.extent), self.extent
        if self.tank:
            copies = ranks / math.prod(self.grid) if weak else 1
            extent = _widened(extent, copies)
            tank = tuple(side + 2 * self.tank.wall for side in _widened(self.tank.extent, copies))
            grids = [grid for grid in _grids(dims, ranks) if min(_boxes(tank, grid)) >= self.depth]
            flat = [grid for grid in grids if grid[-1] == 1 and self.tank.free_surface]
            grid = self._best(flat or grids or _grids(dims, ranks), tank)
        elif weak:
            grid = self._best(_grids(dims, ranks), (1.0,) * dims)
            extent = tuple(length * cuts for length, cuts in zip(self.box, grid, strict=True))
        else:
            grid = self._best(_grids(dims, ranks), extent)
        if self.cut_between_cells and not self.slabs:
            grid = self._evener(grid, extent)
        layout = replace(self, grid=grid, extent=extent)
        return layout if min(layout.box) >= min(self.depth, *self.extent) else None

    def _best(self, grids: list[tuple[int, ...]], shape: tuple[float, ...]) -> tuple[int, ...]:
        """They come with the fewest cuts across the first axes first, and the first wins a tie."""

        def area_cut(grid: tuple[int, ...]) -> float:
            return round(sum((cuts - 1) / side for cuts, side in zip(grid, shape, strict=True)), 12)

        return grids[0] if self.slabs else min(grids, key=area_cut)

    def _evener(self, usual: tuple[int, ...], extent: tuple[float, ...]) -> tuple[int, ...]:
        """The rule of src/particles/cells.c, for a grid that whole cells divide clearly better."""
        cells = [
            int(n * side / self.depth) for n, side in zip(CELLS_PER_REACH, extent, strict=True)
        ]

        def cost(grid: tuple[int, ...]) -> float:
            owned, held = 1.0, 1.0
            for count, reach, cuts in zip(cells, CELLS_PER_REACH, grid, strict=True):
                thickest = math.ceil(count / cuts) if cuts <= count // reach else math.inf
                owned *= thickest
                held *= thickest + 2 * reach * (cuts > 1)
            return (owned + held) / 2

        best = min(_grids(3, math.prod(usual)), key=cost)
        return best if cost(best) < 0.97 * cost(usual) else usual


@dataclass(frozen=True)
class SolverLayout(Layout):
    """Each iteration has a multigrid cycle, by the rules of src/grid/multigrid_levels.c."""

    spacing: tuple[float, ...] = ()
    iterations: float = 0
    gathered: int = 0

    def _cycle(self) -> Iterator[tuple[float, Traffic]]:
        """How often it has each kind of exchange."""
        level = Layout(self.extent, self.grid, self.periodic, self.depth, 8, 1, 0, self.slabs)
        sides, halved = list(self.spacing), set[int]()
        for index in itertools.count():
            if index > 0 and (math.prod(level.extent) <= self.gathered or min(level.box) < 1):
                break
            axis = min(reversed(range(len(sides))), key=lambda a: (level.extent[a] < 2, sides[a]))
            smooths = index == 0 or index >= len(sides) or axis in halved
            halved = {axis} | (set() if smooths else halved)
            yield 5 if smooths else 2, level.traffic()
            sides[axis] *= 2
            extent = [math.ceil(n / 2) if a == axis else n for a, n in enumerate(level.extent)]
            level = replace(level, extent=tuple(extent))
        others = math.prod(level.extent) - math.prod(level.box)
        lines = [cuts - 1 for cuts in self.grid if cuts > 1]
        yield 1, Traffic(0, 0, len(lines), sum(lines), 8 * others, 0)

    def traffic(self) -> Traffic:
        cycle = [(times * self.iterations, each) for times, each in self._cycle()]
        return replace(
            super().traffic(),
            exchanges=sum(times * each.exchanges for times, each in cycle),
            messages=sum(times * each.messages for times, each in cycle),
            bytes=sum(times * each.bytes for times, each in cycle),
        )


def _boxes(extent: tuple[float, ...], grid: tuple[int, ...]) -> tuple[float, ...]:
    return tuple(length / cuts for length, cuts in zip(extent, grid, strict=True))


def _widened(extent: tuple[float, ...], copies: float) -> tuple[float, ...]:
    """Weak scaling sets copies of an SPH scene side by side, along the last level axis."""
    return (*extent[:-2], extent[-2] * copies, extent[-1])


@functools.cache
def _grids(dims: int, ranks: int) -> list[tuple[int, ...]]:
    if dims == 1:
        return [(ranks,)]
    divisors = [count for count in range(1, ranks + 1) if ranks % count == 0]
    return [(count, *rest) for count in divisors for rest in _grids(dims - 1, ranks // count)]


def _has_slabs(run: Results) -> bool:
    return bool(run.input["parallel"]["decomposition"] == "slab")


def _heat(run: Results) -> Layout:
    heat = run.input["heat"]
    layout = Layout(
        extent=tuple(run.size),
        grid=tuple(run.decomposition),
        periodic=tuple(
            heat[f"boundary_{axis}_min"] == "periodic" for axis in "xyz"[: len(run.size)]
        ),
        depth=heat["steps_per_pass"],
        ghost_bytes=4 if heat["precision"] == "single" else 8,
        exchanges_per_step=1 / heat["steps_per_pass"],
        sums_per_step=0,
        slabs=_has_slabs(run),
    )
    if heat.get("method", "explicit") == "explicit":
        return layout
    iterations = run.observables["iterations"] or 0
    solver = SolverLayout(**vars(layout), spacing=tuple(heat["spacing"]), iterations=iterations)
    gathered = GATHERED_ON_CORES if run.backend == "cpu" else GATHERED_ON_GPUS
    return replace(solver, depth=2, gathered=gathered, sums_per_step=3 * iterations + 4)


def _md_extent(run: Results, atoms: float) -> tuple[float, ...]:
    """Older results give the box only in unit cells."""
    box = [run.observables.get(f"box_{axis}") or run.size[at] for at, axis in enumerate("xyz")]
    return tuple(length * (atoms / math.prod(box)) ** (1 / 3) for length in box)


def _md_reach(run: Results, atoms: float) -> float:
    """A cutoff may stand in any of several files, but the run has counted its lists' bytes."""
    passes = 2 if run.input["md"]["potential"] == "eam" else 1
    assert run.achieved
    neighbours = (run.achieved.bytes_per_step / atoms - ATOM_BYTES) / (passes * NEIGHBOUR_BYTES)
    return math.pow(neighbours / (4 / 3 * math.pi), 1 / 3)


def _md_sums(run: Results) -> float:
    """Of the minimiser, or of the thermostat and the box, in the mean over the stages."""
    md = run.input["md"]
    stages = [
        md | {key: value for key, value in keys.items() if value is not None}
        for section, keys in run.input.items()
        if section.startswith("stage.")
    ] or [md | {"steps": 1}]

    def sums(stage: Json) -> int:
        changes_box = stage.get("barostat", "none") != "none" or any(stage.get("strain_rate") or [])
        return 2 if stage.get("minimize") else changes_box or stage["thermostat"] == "nose-hoover"

    return float(np.average(list(map(sums, stages)), weights=[each["steps"] for each in stages]))


def _md(run: Results) -> Layout:
    """Each step sends the ghosts' positions, and then any embedding slopes or three-body forces."""
    md, atoms = run.input["md"], run.observables["atoms"] or 0
    sent = [POSITION_BYTES[md["precision"]]]
    if md["potential"] != "lj":
        sent.append(EMBEDDING_BYTES[md["precision"]] if md["potential"] == "eam" else FORCE_BYTES)
    return Layout(
        extent=_md_extent(run, atoms),
        grid=tuple(run.decomposition),
        periodic=(True, True, True),
        depth=_md_reach(run, atoms),
        ghost_bytes=sum(sent) // len(sent),
        exchanges_per_step=len(sent),
        sums_per_step=1 / (md["rebuild_every"] or 1) + _md_sums(run),
        slabs=_has_slabs(run),
        cut_between_cells=True,
    )


def _fluid_extent(run: Results) -> tuple[float, ...]:
    """One level body of all the fluid, over the floor that it covers at the start."""
    blocks = [keys for section, keys in run.input.items() if section.startswith("fluid")]
    floor = [
        max(keys["max"][axis] for keys in blocks) - min(keys["min"][axis] for keys in blocks)
        for axis in range(len(run.size) - 1)
    ]
    floor = [length / run.input["sph"]["spacing"] for length in floor]
    floor[-1] *= run.ranks if run.input["run"]["scaling"] == "weak" else 1
    count = sum(run.observables[f"{kind}_particles"] or 0 for kind in ("fluid", "spilled"))
    return (*floor, count / math.prod(floor))


def _sph(run: Results) -> Layout:
    """Each stage sends the ghosts' positions once, and their velocities and densities twice."""
    sph, tank = run.input["sph"], run.input["tank"]
    stages = 2 if sph["integrator"] == "symplectic" else 1
    position, flow = POSITION_BYTES[sph["precision"]], FLOW_BYTES[sph["precision"]]
    sent = [position + flow, flow]
    obstacles = [name.partition(".")[2] for name in run.input if name.startswith("obstacle.")]
    has_bodies = any(f"{name}_x" in map(str.lower, run.observables) for name in obstacles)
    return Layout(
        extent=_fluid_extent(run),
        grid=tuple(run.decomposition),
        periodic=tuple(axis in (tank["periodic"] or "") for axis in "xyz"[: len(run.size)]),
        depth=(2 + sph["skin"]) * sph["smoothing"],
        ghost_bytes=sum(sent) // len(sent),
        exchanges_per_step=len(sent) * stages,
        sums_per_step=stages * (1 + has_bodies),
        slabs=_has_slabs(run),
        tank=Tank(tuple(run.size), math.ceil(2 * sph["smoothing"]), tank["top"] == "open"),
    )


LAYOUTS = {"heat": _heat, "md": _md, "sph": _sph}


def layout_of(run: Results) -> Layout:
    return LAYOUTS[run.workload](run)
