"""A run's snapshots, and what is common to drawing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from ..errors import Refusal


def snapshot_paths(folder: Path) -> dict[int, Path]:
    """By step, in order."""
    steps = {path.stem.removeprefix("snapshot-"): path for path in folder.glob("snapshot-*.h5")}
    return dict(sorted((int(step), path) for step, path in steps.items() if step.isdecimal()))


def evenly(paths: list[Path], most: int) -> list[Path]:
    places = np.linspace(0, len(paths) - 1, min(most, len(paths))).round()
    return [paths[int(place)] for place in places]


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError, ValueError, TypeError, IndexError) as error:
        raise Refusal(f"{path} is not a sound snapshot: {error}. Move it away.") from error


def moment(file: h5py.File, unit: str) -> str:
    return f"step {file.attrs['step']}, t = {file.attrs['time']:.4g} {unit}"
