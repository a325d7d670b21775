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
from .fields import TemperatureMap, convergence, has_temperature
from .particles import ParticleView, colours_in
from .stage import md_stage, sph_stage


def _starts_of_straining(output: Output) -> dict[str, int]:
    """For each axis that some stage has strained."""
    given = [keys.get("strain_rate") or [0, 0, 0] for keys in output.input.values()]
    starts = {
        axis: curves.start_of_straining(output.series, axis, rates)
        for at, axis in enumerate("xyz")
        if (rates := [each[at] for each in given if each[at]])
    }
    return {axis: row for axis, row in starts.items() if row is not None}


def _of_the_box(output: Output) -> Iterator[tuple[str, Figure]]:
    series, units = output.series, UNITS[output.system]
    if starts := _starts_of_straining(output):
        yield "stress", curves.stress_strain(series, starts, units.get("pressure", "reduced"))
    elif "volume" in series and np.ptp(series["volume"]) > 0 and np.ptp(series["temperature"]) > 0:
        yield (
            "volume",
            curves.expansion(series, units.get("temperature", "reduced"), units["length"]),
        )


def _curves(output: Output, compared: list[Comparison]) -> Iterator[tuple[str, Figure]]:
    series, units, probes = output.series, UNITS[output.system], list(output.probes)
    time = f"time ({units['time']})"
    clock = None if output.is_timeless else time
    yield "series", curves.observables(series, probes, clock)
    if output.is_md:
        yield "energy", curves.energies(series, time, units["energy"])
        yield from _of_the_box(output)
    if output.rdf:
        yield "rdf", curves.radial_distribution(output.rdf, units["length"])
    if probes or compared:
        yield "probes", curves.probes(series, output.probes, compared, clock)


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
        return {"temperature": TemperatureMap} if has_temperature(first) else {}

    at_rest = output.is_md and output.series["kinetic_energy"][-1] == 0  # as after the minimiser
    usual = ["energy"] if at_rest else ["pressure", "speed"]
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
        if animation and self.scenes and len(paths) > 1:
            scene = next(iter(self.scenes.values()))(paths)
            self._stamp(scene.figure)
            names.append("animation.gif")
            animate(scene, paths, folder / names[-1])
        return names
