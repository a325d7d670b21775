"""Particles in 3-D that are too small to tell apart, as a lit surface."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .stage import Array

LIGHT = np.array([-0.4, 0.6, 0.7])  # from the upper left, in the camera's axes
AMBIENT = 0.45
WINDOW = 3  # in cells


def _around(image: Array) -> Array:
    """The last two axes run over each cell's window."""
    return sliding_window_view(np.pad(image, WINDOW // 2, "edge"), (WINDOW, WINDOW))


def lit_surface(
    seen: Array, low: Array, high: Array, cell: float
) -> tuple[NDArray[np.intp], Array]:
    """The nearest particle in each cell of the picture, from back to front, and its brightness.

    `seen` has the particles in the camera's axes, from back to front.
    """
    shown = np.flatnonzero(((seen[:, :2] >= low) & (seen[:, :2] < high)).all(axis=1))
    cells = ((seen[:, :2].clip(low, high) - low) / cell).astype(int)
    nearest = np.full(((high - low) / cell).astype(int) + 2, -1)
    nearest[tuple(cells[shown].T)] = shown
    chosen = np.sort(nearest[nearest >= 0])

    # A cell may look between the particles of a surface, at one that lies deeper.
    depth = np.full(nearest.shape, np.min(seen[chosen, 2], initial=0))
    at = tuple(cells[chosen].T)
    depth[at] = seen[chosen, 2]
    depth = _around(depth).max(axis=(2, 3))
    for _ in range(3):
        depth = _around(depth).mean(axis=(2, 3))
    across, up = (slope[at] for slope in np.gradient(depth, cell))
    facing = (LIGHT[2] - LIGHT[0] * across - LIGHT[1] * up) / np.sqrt(1 + across**2 + up**2)
    return chosen, AMBIENT + (1 - AMBIENT) * facing.clip(0, 1)
