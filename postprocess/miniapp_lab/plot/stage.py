"""The box that particles move in, and how it is seen: from the side in 2-D, obliquely in 3-D."""

import itertools
import math
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from ..read.snapshots import opened

Array = NDArray[np.float64]

MOST_PARTICLES = 300_000  # more are sampled, and never read whole
FLUID, WALL = 0, 1


def _camera(turn: float, tilt: float) -> Array:
    """Its columns point right, up, and at the viewer."""
    right = [math.cos(turn), math.sin(turn), 0]
    near = [math.sin(turn) * math.cos(tilt), -math.cos(turn) * math.cos(tilt), math.sin(tilt)]
    return np.array([right, np.cross(near, right), near]).T


@dataclass(frozen=True)
class Stage:
    low: Array
    high: Array
    spacing: float
    dims: int

    @property
    def camera(self) -> Array:
        return np.eye(3) if self.dims == 2 else _camera(math.radians(24), math.radians(22))

    def at(self, file: h5py.File) -> "Stage":
        """A box of atoms may change."""
        if "box_lo" not in file.attrs:
            return self
        low = file.attrs["box_lo"]
        return replace(self, low=low, high=low + file.attrs["box_length"])

    def edges(self) -> Array:
        corners = np.array(list(itertools.product(*zip(self.low, self.high, strict=True))))
        pairs = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
        return np.asarray(corners[np.array(pairs)] @ self.camera)


def stride_of(file: h5py.File, drawn: float = 1) -> int:
    """For a picture that draws only a share of what it reads."""
    stride = math.ceil(len(file["position"]) * drawn / MOST_PARTICLES)
    # A prime does not fall in step with a lattice, and so leaves no stripes.
    while any(stride % factor == 0 for factor in range(2, stride)):
        stride += 1
    return stride


def md_stage(path: Path) -> Stage:
    with opened(path) as file:
        low, length = file.attrs["box_lo"], file.attrs["box_length"]
        spacing = min((length.prod() / len(file["position"])) ** (1 / 3), length.max() / 10)
    return Stage(low, low + length, 0.85 * spacing, 3)


def _inner_faces(walls: Array, everything: Array, spacing: float) -> tuple[float, float]:
    """From the particles' places along one axis.

    A plane that lies in one of the tank's walls is full of particles. A plane between those walls
    holds far fewer: only where it crosses the other walls, or an obstacle.
    """
    if everything.min() < walls.min() - spacing:  # a periodic tank has only its obstacles
        return everything.min() - spacing / 2, everything.max() + spacing / 2
    planes, counts = np.unique(walls, return_counts=True)
    between = planes[counts <= (np.median(counts) + counts.max()) / 2]
    return between[0] - spacing / 2, between[-1] + spacing / 2


def sph_stage(path: Path) -> Stage:
    """From the particles alone, since a run that is still going on has no results.json."""
    with opened(path) as file:
        stride, count = stride_of(file), len(file["kind"])
        position, kind = file["position"][::stride], file["kind"][::stride]
    walls, everything = position[kind == WALL], position[np.isin(kind, (FLUID, WALL))]
    low, high = everything.min(axis=0), everything.max(axis=0)
    dims = 3 if high[2] > low[2] else 2
    if not walls.size:
        return Stage(low, high, (np.prod((high - low)[:dims]) / count) ** (1 / dims), dims)
    spacing = float(np.diff(np.unique(walls[:, 0])).min())
    if dims == 3:
        faces = [_inner_faces(walls[:, axis], everything[:, axis], spacing) for axis in range(3)]
        low, high = np.array(faces).T
    return Stage(low, high, spacing, dims)
