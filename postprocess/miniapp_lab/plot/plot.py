"""The plot command."""

from dataclasses import dataclass
from pathlib import Path

from ..compare.comparison import comparisons
from ..compare.units import UNITS, RunUnits
from ..errors import Refusal
from ..publish.publish import publishing
from ..read.output import Output
from ..read.snapshots import opened


@dataclass(frozen=True)
class Options:
    colours: list[str]
    step: int | None
    references: list[list[str]]
    scales: list[str]
    animation: bool


def plot(folder: Path, target: Path, options: Options) -> list[Path]:
    """Returns the files. Bad files are refused before Matplotlib loads."""
    output = Output(folder)
    step = max(output.snapshots, default=None) if options.step is None else options.step
    if step is not None and step not in output.snapshots:
        nearest = sorted(output.snapshots, key=lambda each: abs(each - step))[:2]
        steps = ", ".join(map(str, nearest)) or "none"
        raise Refusal(f"{folder} has no snapshot of step {step}. The nearest are: {steps}.")
    if step is not None:
        with opened(output.snapshots[step]):
            pass
    units = RunUnits(UNITS[output.system], output.probes)
    probes = list(output.probes)
    compared = comparisons(options.references, options.scales, output.series, probes, units)

    from .pictures import Pictures

    pictures = Pictures(output, compared, options.colours, step)
    with publishing(target, "plot") as draft:
        names = pictures.save(draft, options.animation)
    return [target / name for name in names]
