"""Choosing the pictures that suit an output folder. A run that was killed has them too."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from . import curves
from .comparison import comparisons
from .errors import Refusal
from .fields import TemperatureMap
from .particles import COLOURS, ParticleView, colours_in
from .results import read_results
from .snapshots import Scene, animate, opened, snapshot_paths
from .stage import md_stage, sph_stage

UNITS = {
    "si": {"time": "s", "length": "m", "speed": "m/s", "pressure": "Pa", "density": "kg/m³"},
    "lj": {"time": "τ", "length": "σ", "speed": "σ/τ", "energy": "ε"},
    "metal": {"time": "ps", "length": "Å", "speed": "Å/ps", "energy": "eV"},
    "unknown": {"time": "the run's unit", "length": "the run's unit", "energy": "the run's unit"},
}
OWN_NAMES = ["series", "energy", "rdf", "probes", "temperature"]
OWN_NAMES += [f"particles-{colour}" for colour in COLOURS]


@dataclass(frozen=True)
class Options:
    colours: list[str]
    step: int | None
    references: list[list[str]]
    scales: list[str]
    animation: bool


class Output:
    def __init__(self, folder: Path) -> None:
        if not (folder / "series.csv").exists():
            raise Refusal(f"{folder} has no series.csv. Give a run's output folder, as out/NAME.")
        self.folder = folder
        self.series = curves.read_columns(folder / "series.csv")
        self.snapshots = snapshot_paths(folder)
        results = folder / "results.json"
        run = read_results(results) if results.exists() else None
        self.input = run.input if run else {}
        self.on_one_rank = run is not None and run.ranks == 1
        self.is_md = "atoms" in self.series and "virial" in self.series
        self.units = UNITS[self._md_units() if self.is_md else "si"]
        self.probes = {
            column: keys["kind"]
            for section, keys in self.input.items()
            for column in self.series
            if section == f"probe.{column.lower()}"
        }

    def _md_units(self) -> str:
        if self.input or not self.snapshots:
            return str(self.input.get("md", {}).get("units", "unknown"))
        with opened(next(iter(self.snapshots.values()))) as file:
            return str(file.attrs["units"].decode())


def _curves(output: Output, options: Options) -> Iterator[tuple[str, Figure]]:
    series, units, probes = output.series, output.units, list(output.probes)
    time = f"time ({units['time']})"
    compared = comparisons(options.references, options.scales, series, probes)
    yield "series", curves.observables(series, probes, time)
    if output.is_md:
        yield "energy", curves.energies(series, time, units["energy"])
    if output.is_md and (output.folder / "rdf.csv").exists():
        table = curves.read_columns(output.folder / "rdf.csv")
        yield "rdf", curves.radial_distribution(table, units["length"])
    if probes or compared:
        yield "probes", curves.probes(series, output.probes, compared, time)


def _scenes(output: Output, options: Options) -> dict[str, Callable[[list[Path]], Scene]]:
    """By name. Each takes the snapshots that its colours must span."""
    if not output.snapshots:
        return {}
    first = next(iter(output.snapshots.values()))
    available = colours_in(first)
    if lacking := [colour for colour in options.colours if colour not in available]:
        choice = f"They have: {', '.join(available)}." if available else "They have no particles."
        raise Refusal(f"the snapshots in {output.folder} have no {lacking[0]}. {choice}")
    if not available:
        return {"temperature": TemperatureMap}

    usual = ["pressure", "speed"]
    if not output.on_one_rank:
        usual.append("rank")
    if "type.2" in output.input:
        usual.append("type")
    stage = md_stage(first) if output.is_md else sph_stage(first)
    return {
        f"particles-{colour}": functools.partial(
            ParticleView, stage=stage, colour=colour, units=output.units
        )
        for colour in options.colours or [name for name in usual if name in available]
    }


def plot(folder: Path, target: Path, options: Options) -> Iterator[Path]:
    """Yields each file as it is written. Whatever can be refused is, before the first."""
    output = Output(folder)
    step = max(output.snapshots, default=None) if options.step is None else options.step
    if step is not None and step not in output.snapshots:
        nearest = sorted(output.snapshots, key=lambda each: abs(each - step))[:2]
        steps = ", ".join(map(str, nearest)) or "none"
        raise Refusal(f"{folder} has no snapshot of step {step}. The nearest are: {steps}.")
    figures, scenes = dict(_curves(output, options)), _scenes(output, options)
    if step is not None:
        for name, make in scenes.items():
            scene = make([output.snapshots[step]])
            scene.show(output.snapshots[step])
            figures[name] = scene.figure

    target.mkdir(parents=True, exist_ok=True)
    for stale in [*(f"{name}.png" for name in OWN_NAMES), "animation.gif"]:
        (target / stale).unlink(missing_ok=True)
    for name, figure in figures.items():
        figure.savefig(target / f"{name}.png")
        yield target / f"{name}.png"
    paths = list(output.snapshots.values())
    if options.animation and len(paths) > 1:
        animate(next(iter(scenes.values()))(paths), paths, target / "animation.gif")
        yield target / "animation.gif"
