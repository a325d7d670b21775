"""The table that an application for computing time asks for."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from ..analyse.scaling import Curve

HEAD = ["Nodes", "Ranks", "Time (s)", "Speed-up", "Efficiency", "Node-hours", "GPU energy (kWh)"]
LATEX_TEXT = {char: "\\" + char for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


class Cost(NamedTuple):
    nodes: int
    ranks: int
    seconds: float
    speed_up: float
    efficiency: float
    node_hours: float
    gpu_kwh: float | None

    def cells(self) -> list[str]:
        return [
            *(str(self.nodes), str(self.ranks), f"{self.seconds:.4g}", f"{self.speed_up:.2f}"),
            *(f"{self.efficiency:.0%}", f"{self.node_hours:.3g}"),
            f"{self.gpu_kwh:.3g}" if self.gpu_kwh else "",
        ]


def costs(curve: Curve) -> Iterator[Cost]:
    for point in curve.points:
        nodes, seconds = point.runs[0].nodes, point.seconds.median
        joules = [run.joules for run in point.runs if run.joules]
        yield Cost(
            *(nodes, point.ranks, seconds),
            *(curve.speed_up(point).median, curve.efficiency(point).median),
            nodes * seconds / 3600,
            median(joules) / 3.6e6 if joules else None,
        )


def latex(curve: Curve) -> str:
    def text(words: str) -> str:
        return "".join(LATEX_TEXT.get(char, char) for char in " ".join(words.split()))

    head, *rows = (
        " & ".join(map(text, row)) + r" \\" for row in [HEAD, *map(Cost.cells, costs(curve))]
    )
    caption = f"{curve.label}: {curve.study.mode} scaling over {curve.example.steps} steps, "
    caption += f"{'with' if curve.example.counts_io else 'without'} file output."
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{text(caption)}}}"]
    lines += [rf"\begin{{tabular}}{{{'r' * len(HEAD)}}}", r"\hline", head, r"\hline", *rows]
    return "\n".join([*lines, r"\hline", r"\end{tabular}", r"\end{table}", ""])
