"""A run's snapshots, and what is common to drawing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import h5py
import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.figure import Figure

from .errors import Refusal

MOST_FRAMES, FRAMES_PER_SECOND, FRAME_DPI = 100, 12, 90


class Scene(Protocol):
    """A figure whose axes and colour scale suit all snapshots of a run."""

    figure: Figure

    def show(self, snapshot: Path) -> None: ...


def snapshot_paths(folder: Path) -> dict[int, Path]:
    paths = [path for path in folder.glob("snapshot-*.h5") if path.stem[9:].isdigit()]
    return dict(sorted((int(path.stem[9:]), path) for path in paths))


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
    scene.show(paths[-1])
    scene.figure.draw_without_rendering()
    scene.figure.set_layout_engine("none")  # or the axes would jitter
    writer = PillowWriter(fps=FRAMES_PER_SECOND)
    with writer.saving(scene.figure, str(target), FRAME_DPI):
        for path in evenly(paths, MOST_FRAMES):
            scene.show(path)
            writer.grab_frame()
