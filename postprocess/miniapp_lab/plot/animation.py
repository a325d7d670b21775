"""A scene, through all snapshots of a run."""

from pathlib import Path
from typing import Protocol

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..read.snapshots import evenly

MOST_FRAMES, FRAME_DPI = 100, 90
FRAME_MS, LAST_FRAME_MS, SHORTEST_MS = 80, 1000, 2000


class Scene(Protocol):
    """A figure whose axes and colour scale suit all snapshots of a run."""

    figure: Figure

    def show(self, snapshot: Path) -> None: ...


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
