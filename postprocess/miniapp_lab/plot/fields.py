"""Temperature maps: a 2-D field, or the three middle planes of a 3-D one."""

import math
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from ..read.snapshots import evenly, moment, opened
from ..style import blank_figure

MOST_PIXELS = 1200  # along a side; a larger field is sampled, and never read whole
MOST_ELONGATED = 8  # a plane that is thinner than this is stretched


def _planes(dims: int) -> list[tuple[int, int]]:
    """Each as the axes that point right and up."""
    return [(0, 1)] if dims == 2 else [(0, 1), (0, 2), (1, 2)]


def _read_plane(field: h5py.Dataset, plane: tuple[int, int]) -> NDArray[np.float64]:
    index = [
        slice(None, None, math.ceil(cells / MOST_PIXELS)) if axis in plane else cells // 2
        for axis, cells in enumerate(field.shape[::-1])
    ]
    return np.asarray(field[tuple(index[::-1])], dtype=float)


class TemperatureMap:
    def __init__(self, paths: list[Path]) -> None:
        """The colours span the temperatures in these snapshots."""
        values = []
        for path in evenly(paths, 5):
            with opened(path) as file:
                field, spacing = file["temperature"], file.attrs["spacing"]
                cells, self.planes = field.shape[::-1], _planes(field.ndim)
                values += [_read_plane(field, plane).ravel() for plane in self.planes]
        finite = np.ma.masked_invalid(np.concatenate(values)).compressed()
        low, high = (finite.min(), finite.max()) if finite.size else (0, 1)

        lengths = np.multiply(cells, spacing[: len(cells)])
        shapes = np.array([lengths[right] / lengths[up] for right, up in self.planes])
        shapes = shapes.clip(1 / MOST_ELONGATED, MOST_ELONGATED)
        height = min(4.5, 10 / shapes.sum())
        width = max(height * shapes.sum() + 0.7 * len(shapes) + 1.3, 4.5)
        self.figure = blank_figure(width, height + 1.1)
        all_axes = self.figure.subplots(1, len(shapes), width_ratios=list(shapes), squeeze=False)[0]
        self.images = []
        for axes, shape, (right, up) in zip(all_axes, shapes, self.planes, strict=True):
            extent = (0, lengths[right], 0, lengths[up])
            image = axes.imshow([[low]], "inferno", origin="lower", extent=extent, aspect="auto")
            image.set_clim(low, high)
            self.images.append(image)
            axes.set_box_aspect(1 / shape)
            axes.set(xlabel=f"{'xyz'[right]} (m)", ylabel=f"{'xyz'[up]} (m)")
            axes.grid(False)
            if len(cells) == 3:
                cut = 3 - right - up
                axes.set_title(f"{'xyz'[cut]} = {(cells[cut] // 2 + 0.5) * spacing[cut]:.4g} m")
        self.figure.colorbar(image, ax=all_axes, label="temperature", aspect=6 * height)

    def show(self, snapshot: Path) -> None:
        with opened(snapshot) as file:
            for image, plane in zip(self.images, self.planes, strict=True):
                image.set_data(_read_plane(file["temperature"], plane))
            self.figure.suptitle(f"Temperature at {moment(file, 's')}")
