"""Atoms and SPH particles as coloured discs."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import ListedColormap, Normalize, to_rgba
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..read.snapshots import evenly, moment, opened
from ..style import GREY, panels
from .stage import FLUID, WALL, Array, Stage, stride_of
from .surface import lit_surface

BODY = 3  # the kind of an SPH obstacle that moves
WALL_COLOUR, BODY_COLOUR = "#b5b5b5", "#d9822b"
BALL_SPACINGS, DISC_SPACINGS = 1.1, 1.5  # flat discs must overlap, or sheared fluid looks striped
FINE = 200  # spacings across a 3-D picture, from which on it shows a lit surface
FINEST = 600  # and at which that is drawn, at most
SURFACE_SHARE = 0.07  # of the particles, about
# The dataset behind each colouring.
COLOURS = {
    "pressure": "pressure",
    "speed": "velocity",
    "rank": "rank",
    "density": "density",
    "type": "type",
    "energy": "potential_energy",
}
COUNTED = ("rank", "type")


@dataclass(frozen=True)
class Frame:
    position: Array
    values: Array
    wall: NDArray[np.bool_]  # with the bodies
    body: NDArray[np.bool_]
    stride: int


def colours_in(path: Path) -> list[str]:
    with opened(path) as file:
        return [name for name, dataset in COLOURS.items() if dataset in file]


def _read(file: h5py.File, colour: str, drawn: float = 1) -> Frame:
    stride = stride_of(file, drawn)
    position, values = file["position"][::stride], file[COLOURS[colour]][::stride]
    if colour == "speed":
        values = np.linalg.norm(values, axis=1)
    kind = file["kind"][::stride] if "kind" in file else np.full(len(position), FLUID)
    shown = np.isin(kind, (FLUID, WALL, BODY)) & np.isfinite(position).all(axis=1)
    kind = kind[shown]
    return Frame(position[shown], values[shown].astype(float), kind != FLUID, kind == BODY, stride)


def _colour_scale(colour: str, frames: list[Frame]) -> ScalarMappable:
    values = np.concatenate([frame.values[~frame.wall] for frame in frames])
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    if colour not in COUNTED:
        # A few particles in a splash would otherwise take the whole scale.
        low, high = np.percentile(values, [0.5, 99.5])
        return ScalarMappable(Normalize(low, high), "plasma" if colour == "speed" else "viridis")
    low, high = values.min(), values.max()
    count = int(high - low) + 1
    table = colormaps["tab10" if count <= 10 else "tab20"]
    cycle = ListedColormap(table(np.arange(count) % table.N))
    return ScalarMappable(Normalize(low - 0.5, high + 0.5), cycle)


class ParticleView:
    def __init__(self, paths: list[Path], stage: Stage, colour: str, units: dict[str, str]) -> None:
        """The colours span the values in these snapshots, and the view their boxes and bodies."""
        self.stage, self.colour, self.units = stage, colour, units
        frames, in_view = [], []
        for path in evenly(paths, 8):
            with opened(path) as file:
                frames.append(frame := _read(file, colour))
                in_view += [*stage.at(file).edges(), frame.position[frame.body] @ stage.camera]
        self.scale = _colour_scale(colour, frames)
        self.drawn: list[Artist] = []

        corners = np.concatenate(in_view)[:, :2]
        margin = max(0.02 * np.ptp(corners, axis=0).max(), DISC_SPACINGS / 2 * stage.spacing)
        low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
        self.bounds = low, high
        self.as_surface = stage.dims == 3 and (high - low).max() > FINE * stage.spacing
        inches_per_length = min(np.array([7.5, 5]) / (high - low))
        width, height = (high - low) * inches_per_length
        self.points_per_length = 72 * inches_per_length
        self.figure, (self.axes,) = panels(1, (max(width + 1.8, 5), max(height + 0.9, 2.4)))
        self.axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        self.axes.grid(False)
        label = f"{colour} ({units[colour]})" if colour in units else colour
        bar = self.figure.colorbar(self.scale, ax=self.axes, label=label, shrink=0.8)
        if colour in COUNTED:
            bar.locator = MaxNLocator(integer=True, min_n_ticks=1)

    def show(self, snapshot: Path) -> None:
        with opened(snapshot) as file:
            frame = _read(file, self.colour, SURFACE_SHARE if self.as_surface else 1)
            sampled = f" (one particle in {frame.stride})" * (frame.stride > 1)
            self.axes.set_title(moment(file, self.units["time"]) + sampled)
            stage = self.stage.at(file)
        seen = frame.position @ stage.camera

        # From the back to the front, and without the tank's walls, which would hide the rest.
        order = np.argsort(seen[:, 2], kind="stable")
        if stage.dims == 3:
            inside = ((frame.position > stage.low) & (frame.position < stage.high)).all(axis=1)
            order = order[(inside | frame.body | ~frame.wall)[order]]
        spacing = stage.spacing * frame.stride ** (1 / stage.dims)
        light = np.ones(len(order))
        if self.as_surface:
            spacing = max(spacing, np.ptp(self.bounds, axis=0).max() / FINEST)
            chosen, light = lit_surface(seen[order], *self.bounds, 0.7 * spacing)
            order = order[chosen]
        colours = self.scale.to_rgba(frame.values[order])
        colours[frame.wall[order]] = to_rgba(WALL_COLOUR)
        colours[frame.body[order]] = to_rgba(BODY_COLOUR)
        colours[:, :3] *= light[:, None]
        as_balls = stage.dims == 3 and not self.as_surface
        rims = colours * (0.45, 0.45, 0.45, 1) if as_balls else colours
        diameter = (BALL_SPACINGS if as_balls else DISC_SPACINGS) * spacing
        discs = EllipseCollection(
            diameter,
            diameter,
            0,
            units="xy",
            offsets=seen[order, :2],
            offset_transform=self.axes.transData,
            facecolors=colours,
            edgecolors=rims,
            linewidths=min(0.07 * diameter * self.points_per_length, 0.6),
            zorder=2,
        )
        while self.drawn:
            self.drawn.pop().remove()
        self.drawn = _draw_stage(self.axes, stage, self.units["length"])
        self.drawn.append(self.axes.add_collection(discs, autolim=False))


def _draw_stage(axes: Axes, stage: Stage, unit: str) -> list[Artist]:
    if stage.dims == 2:
        axes.set(xlabel=f"x ({unit})", ylabel=f"y ({unit})")
        return []
    edges = stage.edges()
    hidden = (edges[:, :, 2] == edges[:, :, 2].min()).any(axis=1)  # those at the farthest corner
    lines = [
        LineCollection(list(edges[chosen, :, :2]), colors="#333333", linewidths=0.7, zorder=order)
        for chosen, order in ((hidden, 1), (~hidden, 3))
    ]
    axes.set(xticks=[], yticks=[], frame_on=False)
    lengths = " × ".join(f"{length:.3g}" for length in stage.high - stage.low)
    axes.set_xlabel(f"{lengths} {unit}; x runs to the right and z up", color=GREY)
    return [axes.add_collection(each, autolim=False) for each in lines]
