"""What all figures share."""

import math
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

matplotlib.style.use(Path(__file__).with_name("lab.mplstyle"))
GREY = "#777777"
MOST_COLUMNS = 3


def blank_figure(width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height))
    FigureCanvasAgg(figure)
    return figure


def panels(count: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """`size` is that of one panel, in inches."""
    rows = math.ceil(count / MOST_COLUMNS)
    columns = math.ceil(count / rows)
    figure = blank_figure(size[0] * columns, size[1] * rows)
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def legend_text(text: str) -> str:
    """Matplotlib leaves out of a legend what starts with an underscore."""
    return f" {text}" if text.startswith("_") else text
