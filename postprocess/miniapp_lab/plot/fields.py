"""Pictures of heat: a 2-D field or the three middle planes of a 3-D one, and convergence."""

import math
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..read.snapshots import evenly, moment, opened
from ..style import blank_figure, panels

MOST_PIXELS = 1200  # along a side; a larger field is sampled, and never read whole
MOST_ELONGATED = 8  # a plane that is thinner than this is stretched
ARROWS = 24  # along the longer side of a plane


def has_temperature(snapshot: Path) -> bool:
    with opened(snapshot) as file:
        return "temperature" in file


def _planes(dims: int) -> list[tuple[int, int]]:
    """Each as the axes that point right and up."""
    return [(0, 1)] if dims == 2 else [(0, 1), (0, 2), (1, 2)]


def _read_plane(field: h5py.Dataset, plane: tuple[int, int]) -> NDArray[np.float64]:
    index = [
        slice(None, None, math.ceil(cells / MOST_PIXELS)) if axis in plane else cells // 2
        for axis, cells in enumerate(field.shape[::-1])
    ]
    return np.asarray(field[tuple(index[::-1])], dtype=float)


def _solid_temperature(file: h5py.File, plane: tuple[int, int]) -> NDArray[np.float64]:
    temperature = _read_plane(file["temperature"], plane)
    if "material" in file:
        is_air = np.atleast_1d(file.attrs["material_is_air"]) != 0
        temperature[is_air[_read_plane(file["material"], plane).astype(int)]] = np.nan
    return temperature


def _draw_regions(axes: Axes, material: NDArray[np.float64]) -> Artist:
    """The faces between different materials."""
    cell = np.array([axes.get_xlim()[1], axes.get_ylim()[1]]) / material.shape[::-1]
    faces = []
    for axis, along in ((0, (1, 0)), (1, (0, 1))):
        ends = np.argwhere(np.diff(material, axis=axis))[:, ::-1] + 1
        faces.append(np.stack([ends - along, ends], axis=1) * cell)
    lines = LineCollection(list(np.concatenate(faces)), colors="#40b0c0", linewidths=0.7)
    return axes.add_collection(lines, autolim=False)


def _draw_flow(
    axes: Axes, right: NDArray[np.float64], up: NDArray[np.float64], air: NDArray[np.bool_]
) -> Artist:
    """The mean flux of each block of cells. An arrow's length goes with the root of that, so that
    weak flows show beside strong ones."""
    size = np.array([axes.get_xlim()[1], axes.get_ylim()[1]])
    shape = float(np.clip(size[0] / size[1], 1 / MOST_ELONGATED, MOST_ELONGATED))
    across = np.round(ARROWS * np.array([min(shape, 1), min(1 / shape, 1)]))
    flux, centres = np.nan_to_num(right + 1j * up), []
    for axis in (0, 1):
        cells = flux.shape[1 - axis]
        edges = np.linspace(0, cells, int(min(across[axis], cells)) + 1).astype(int)
        flux = np.add.reduceat(flux, edges[:-1], 1 - axis) / np.expand_dims(np.diff(edges), axis)
        middles = (edges[:-1] + edges[1:]) / 2
        air = air.take(middles.astype(int), 1 - axis)
        centres.append(middles / cells * size[axis])
    share = np.ma.masked_less(~air * np.abs(flux) / (np.abs(flux).max() or 1), 1e-3)
    arrows = np.sqrt(share) * np.exp(1j * np.angle(flux))
    style: dict[str, Any] = {
        "color": "white",
        "edgecolor": "black",
        "linewidth": 0.3,
        "pivot": "middle",
    }
    return axes.quiver(
        *centres, arrows.real, arrows.imag, scale=across[0], width=0.11 / across[0], **style
    )


def convergence(snapshot: Path) -> Figure | None:
    """Of the solve that made a snapshot, if one did."""
    with opened(snapshot) as file:
        if "residuals" not in file.attrs:
            return None
        figure, (axes,) = panels(1, (6, 3.8))
        axes.semilogy(np.append(1, file.attrs["residuals"]), marker=".")
        axes.set(title=f"The solve of step {file.attrs['step']}", xlabel="iteration")
        axes.set(ylabel="residual, over the first")
        # The usual labels are TeX, which our style leaves as text.
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        axes.locator_params("x", integer=True)
    return figure


class TemperatureMap:
    def __init__(self, paths: list[Path]) -> None:
        """The colours span the temperatures in these snapshots."""
        values = []
        for path in evenly(paths, 5):
            with opened(path) as file:
                field, spacing = file["temperature"], file.attrs["spacing"]
                cells, self.planes = field.shape[::-1], _planes(field.ndim)
                values += [_solid_temperature(file, plane).ravel() for plane in self.planes]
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
        self.overlays: list[Artist] = []
        for axes, shape, (right, up) in zip(all_axes, shapes, self.planes, strict=True):
            extent = (0, lengths[right], 0, lengths[up])
            image = axes.imshow([[low]], "inferno", origin="lower", extent=extent, aspect="auto")
            image.set_clim(low, high)
            self.images.append(image)
            axes.set_box_aspect(1 / shape)
            axes.set(xlabel=f"{'xyz'[right]} (m)", ylabel=f"{'xyz'[up]} (m)")
            axes.locator_params("x", nbins=5)
            axes.grid(False)
            if len(cells) == 3:
                cut = 3 - right - up
                axes.set_title(f"{'xyz'[cut]} = {(cells[cut] // 2 + 0.5) * spacing[cut]:.4g} m")
        self.figure.colorbar(image, ax=all_axes, label="temperature", aspect=6 * height)

    def show(self, snapshot: Path) -> None:
        while self.overlays:
            self.overlays.pop().remove()
        with opened(snapshot) as file:
            for image, plane in zip(self.images, self.planes, strict=True):
                temperature = _solid_temperature(file, plane)
                image.set_data(temperature)
                if "material" in file:
                    flux = [_read_plane(file[f"heat_flux_{'xyz'[axis]}"], plane) for axis in plane]
                    self.overlays += [
                        _draw_regions(image.axes, _read_plane(file["material"], plane)),
                        _draw_flow(image.axes, flux[0], flux[1], np.isnan(temperature)),
                    ]
            when = "in the steady state" if file.attrs.get("steady") else f"at {moment(file, 's')}"
            self.figure.suptitle(f"Temperature{' and heat flow' if self.overlays else ''} {when}")
