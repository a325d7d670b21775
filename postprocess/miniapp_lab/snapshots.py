"""A run's snapshots, and what is common to drawing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import h5py
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .errors import Refusal

MOST_FRAMES, FRAME_DPI = 100, 90
FRAME_MS, LAST_FRAME_MS, SHORTEST_MS = 80, 1000, 2000


class Scene(Protocol):
    """A figure whose axes and colour scale suit all snapshots of a run."""

    figure: Figure

    def show(self, snapshot: Path) -> None: ...


def snapshot_paths(folder: Path) -> dict[int, Path]:
    """By step, in order."""
    steps = {path.stem.removeprefix("snapshot-"): path for path in folder.glob("snapshot-*.h5")}
    return dict(sorted((int(step), path) for step, path in steps.items() if step.isdigit()))


def evenly(paths: list[Path], most: int) -> list[Path]:
    places = np.linspace(0, len(paths) - 1, min(most, len(paths))).round()
    return [paths[int(place)] for place in places]


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError) as error:
        raise Refusal(f"{path} is not a sound snapshot: {error}. Move it away.") from error


def moment(file: h5py.File, unit: str) -> str:
    return f"step {file.attrs['step']}, t = {file.attrs['time']:.4g} {unit}"


def animate(scene: Scene, paths: list[Path], target: Path) -> None:
    scene.figure.set_dpi(FRAME_DPI)
    canvas = FigureCanvasAgg(scene.figure)

    def frame(path: Path) -> Image.Image:
        scene.show(path)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
        return Image.frombytes("RGBA", size, pixels).convert("RGB")

    # One layout and one palette for all frames, which would otherwise jitter and flicker.
    palette = frame(paths[-1]).quantize(method=Image.Quantize.MAXCOVERAGE)
    scene.figure.set_layout_engine("none")
    first, *rest = (
        frame(path).quantize(palette=palette, dither=Image.Dither.NONE)
        for path in evenly(paths, MOST_FRAMES)
    )
    durations = [max(FRAME_MS, SHORTEST_MS // (1 + len(rest)))] * len(rest) + [LAST_FRAME_MS]
    first.save(target, save_all=True, append_images=rest, duration=durations, loop=0)
