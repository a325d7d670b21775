"""Choosing the pictures that suit a run."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..compare.comparison import Comparison
from ..compare.units import UNITS
from ..errors import Refusal
from ..read.output import Output
from ..style import GREY
from . import curves
from .animation import Scene, animate
from .fields import TemperatureMap, convergence
from .particles import ParticleView, colours_in
from .stage import md_stage, sph_stage


def _strain_rates(output: Output) -> dict[str, list[float]]:
    """For each axis that some stage strains."""
    given = [keys.get("strain_rate") or [0, 0, 0] for keys in output.input.values()]
    rates = {axis: [each[at] for each in given if each[at]] for at, axis in enumerate("xyz")}
    return {axis: found for axis, found in rates.items() if found}


def _of_the_box(output: Output) -> Iterator[tuple[str, Figure]]:
    series, units = output.series, UNITS[output.system]
    if rates := _strain_rates(output):
        yield "stress", curves.stress_strain(series, rates, units.get("pressure", "reduced"))
    elif "volume" in series and np.ptp(series["volume"]) > 0 and np.ptp(series["temperature"]) > 0:
        yield (
            "volume",
            curves.expansion(series, units.get("temperature", "reduced"), units["length"]),
        )


def _curves(output: Output, compared: list[Comparison]) -> Iterator[tuple[str, Figure]]:
    series, units, probes = output.series, UNITS[output.system], list(output.probes)
    time = f"time ({units['time']})"
    yield "series", curves.observables(series, probes, time)
    if output.is_md:
        yield "energy", curves.energies(series, time, units["energy"])
        yield from _of_the_box(output)
    if output.rdf:
        yield "rdf", curves.radial_distribution(output.rdf, units["length"])
    if probes or compared:
        yield "probes", curves.probes(series, output.probes, compared, time)


def _scenes(output: Output, colours: list[str]) -> dict[str, Callable[[list[Path]], Scene]]:
    """By name. Each takes the snapshots that its colours must span."""
    if not output.snapshots:
        return {}
    first = next(iter(output.snapshots.values()))
    available = colours_in(first)
    if lacking := [colour for colour in colours if colour not in available]:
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
            ParticleView, stage=stage, colour=colour, units=UNITS[output.system]
        )
        for colour in colours or [name for name in usual if name in available]
    }


class Pictures:
    def __init__(
        self, output: Output, compared: list[Comparison], colours: list[str], step: int | None
    ) -> None:
        self.output, self.scenes = output, _scenes(output, colours)
        self.figures = dict(_curves(output, compared))
        if step is not None:
            for name, make in self.scenes.items():
                scene = make([output.snapshots[step]])
                scene.show(output.snapshots[step])
                self.figures[name] = scene.figure
            if figure := convergence(output.snapshots[step]):
                self.figures["convergence"] = figure

    def _stamp(self, figure: Figure) -> None:
        """A picture outlasts its run: a later one may take the folder."""
        figure.supxlabel(self.output.identity, x=0.99, ha="right", fontsize=7, color=GREY)

    def save(self, folder: Path, animation: bool) -> list[str]:
        """Returns the names of the files."""
        names = []
        for name, figure in self.figures.items():
            self._stamp(figure)
            names.append(f"{name}.png")
            figure.savefig(folder / names[-1])
        paths = list(self.output.snapshots.values())
        if animation and len(paths) > 1:
            scene = next(iter(self.scenes.values()))(paths)
            self._stamp(scene.figure)
            names.append("animation.gif")
            animate(scene, paths, folder / names[-1])
        return names
