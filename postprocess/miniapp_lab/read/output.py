"""What a run's folder holds. That of a run that was killed has no results.json."""

from datetime import datetime
from pathlib import Path

from ..compare.units import UNITS
from ..errors import Refusal
from .results import read_results
from .series import read_columns
from .snapshots import opened, snapshot_paths

MD_COLUMNS = {"atoms", "virial", "kinetic_energy", "potential_energy", "total_energy"}


class Output:
    def __init__(self, folder: Path) -> None:
        series, results, rdf = (folder / name for name in ("series.csv", "results.json", "rdf.csv"))
        if not series.exists():
            raise Refusal(f"{folder} has no series.csv. Give a run's output folder, as out/NAME.")
        self.folder = folder
        self.series = read_columns(series, "step", "time")
        self.snapshots = snapshot_paths(folder)
        run = read_results(results) if results.exists() else None
        self.input = run.input if run else {}
        self.on_one_rank = run is not None and run.ranks == 1
        self.is_timeless = run is not None and (
            run.workload in ("pipeline", "sgemm")
            or self.input.get("heat", {}).get("method") == "steady"
        )
        self.is_md = self.series.keys() >= MD_COLUMNS
        self.rdf = read_columns(rdf, "r", "g") if self.is_md and rdf.exists() else None
        self.system = self._md_units() if self.is_md else "si"
        self.probes = {
            column: keys.get("kind", "temperature")
            for section, keys in self.input.items()
            for column in self.series
            if section.lower() == f"probe.{column.lower()}"
        }

        step, written = self.series["step"][-1], datetime.fromtimestamp(series.stat().st_mtime)
        self.identity = f"Run of {written:%Y-%m-%d %H:%M:%S} to step {step:.0f}"
        if run and run.last_step == step:
            self.identity += f", digest {run.digest}" if run.valid else ", which FAILED its checks"

    def _md_units(self) -> str:
        name = self.input.get("md", {}).get("units")
        if not self.input and self.snapshots:
            with opened(next(iter(self.snapshots.values()))) as file:
                name = file.attrs["units"].decode()
        return str(name) if name in UNITS else "unknown"
