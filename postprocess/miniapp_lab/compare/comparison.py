"""Which column of a reference file goes with which column of series.csv, and in what unit."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import Refusal
from .reference import TIME, Columns, Table, parse_number, read_reference
from .units import SEPARATORS, RunUnits, bare, contradict, is_unit, quantity_of, unit_in


@dataclass(frozen=True)
class Comparison:
    column: str  # of series.csv
    label: str
    time: NDArray[np.float64]
    values: NDArray[np.float64]


@dataclass(frozen=True)
class Pair:
    ours: str
    theirs: str
    suffix: str = ""  # of a heading that was paired by its start, so it must be a unit


def _find(name: str, names: Iterable[str]) -> str | None:
    return next((each for each in names if each.lower() == name.strip().lower()), None)


def _require(name: str, columns: Columns, where: str) -> str:
    if found := _find(name, columns):
        return found
    raise Refusal(f'{where} has no column "{name}". It has: {", ".join(columns)}.')


def _scales(words: list[str], tables: list[Table]) -> dict[str, float]:
    """By heading."""
    factors: dict[str, float] = {}
    for scale in words:
        name, _, factor = scale.rpartition("=")
        if not (found := {column for table in tables if (column := _find(name, table))}):
            raise Refusal(f"--scale {scale} names no column of a reference. Write COLUMN=FACTOR.")
        try:
            factors |= {column: factors.get(column, 1) * parse_number(factor) for column in found}
        except ValueError as error:
            raise Refusal(f"--scale {scale} {error}.") from error
    return factors


def _pair_by_hand(word: str, path: str, table: Table, series: Columns) -> Pair:
    splits = [(word[:at], word[at + 1 :]) for at, mark in enumerate(word) if mark == "="]
    if not splits:
        raise Refusal(f'"{word}" is not PROBE=COLUMN. Give each file its own --reference.')
    ours, theirs = next((split for split in splits if _find(split[0], series)), splits[0])
    return Pair(_require(ours, series, "series.csv"), _require(theirs, table, path))


def _pair_by_name(heading: str, names: list[str]) -> Pair | None:
    """The heading is a name, perhaps with a unit or one more word."""
    for name in sorted(names, key=len, reverse=True):
        if heading.lower().startswith(name.lower()):
            rest = heading[len(name) :]
            suffix = bare(rest.lstrip(SEPARATORS))
            unit = is_unit(rest.lstrip(SEPARATORS)) or is_unit(suffix)
            if not rest or rest.rfind("_") == 0 or (unit and not rest[0].isalnum()):
                return Pair(name, heading, suffix)
    return None


def _unit(pair: Pair, table: Table) -> str:
    above = unit_in(pair.theirs, pair.ours == "time") or pair.suffix
    below = table.units.get(pair.theirs, "")
    if contradict(above, below):
        return f"{above} or {below}"
    return above or below if below in ("", "-") else below


def _time(path: str, table: Table, taken: list[str]) -> Pair:
    """Of several, `time` wins, and then a name with a unit of time: T may be a temperature."""
    found: dict[Pair, tuple[bool, ...]] = {}
    for heading in table:
        named = TIME.search(heading)
        pair = Pair("time", heading, heading[named.end() :].strip(SEPARATORS) if named else "")
        unit = _unit(pair, table)
        timed = quantity_of(unit) == "time"
        # In gauge_h or level_min, the end is no unit.
        if heading not in taken and (named or (timed and not heading.endswith(f"_{unit}"))):
            leads = bool(named and named.start() == 0)
            found[pair] = (heading.lower() == "time", leads and timed)
    best = [pair for pair in found if found[pair] == max(found.values())]
    if len(best) != 1:
        raise Refusal(
            f"it is not clear which column of {path} ({', '.join(table)}) holds the time. Name it: "
            "--reference FILE time=COLUMN, and convert it with --scale if need be."
        )
    return best[0]


def _pairs(words: list[str], table: Table, series: Columns, probes: list[str]) -> list[Pair]:
    """The first is that of the times."""
    path, *chosen = words
    pairs = [_pair_by_hand(word, path, table, series) for word in chosen]
    times = [pair for pair in pairs if pair.ours == "time"]
    pairs = [pair for pair in pairs if pair.ours != "time"]
    time = times[-1] if times else _time(path, table, [pair.theirs for pair in pairs])

    ours = [name for name in series if name not in ("step", "time")]
    theirs = [name for name in table if name != time.theirs]
    pairs = pairs or [pair for name in theirs if (pair := _pair_by_name(name, ours))]
    if not pairs and len(probes) == len(theirs) == 1:
        pairs = [Pair(probes[0], theirs[0])]
    if not pairs:
        raise Refusal(
            f"no column of {path} ({', '.join(theirs)}) is named as one of the run's "
            f"({', '.join(probes or ours)}). Pair them: --reference FILE PROBE=COLUMN."
        )
    return [time, *pairs]


def _factor(pair: Pair, path: str, table: Table, units: RunUnits) -> float:
    unit = _unit(pair, table)
    if pair.theirs.lower() == pair.ours.lower() and not table.units.get(pair.theirs):
        wanted = units.quantity(pair.ours)
        unit = unit if wanted and quantity_of(unit) == wanted else ""  # a probe may be gauge_c
    try:
        return units.factor(unit, pair.ours)
    except ValueError as error:
        raise Refusal(
            f'{path}: in the column "{pair.theirs}", "{unit:.80}" {error}. Give the factor to the '
            f'unit of the run\'s {pair.ours}, even if it is 1: --scale "{pair.theirs}=FACTOR".'
        ) from error


def comparisons(
    references: list[list[str]],
    scales: list[str],
    series: Columns,
    probes: list[str],
    units: RunUnits | None = None,
) -> list[Comparison]:
    """A reference is a path, and then any number of PROBE=COLUMN.

    A column's factor in `scales` takes the place of what its unit would give.
    """
    tables = [read_reference(Path(words[0])) for words in references]
    factors = _scales(scales, tables)
    found = []
    for words, table in zip(references, tables, strict=True):
        pairs = _pairs(words, table, series, probes)
        time, *columns = (
            table[pair.theirs] * factors[pair.theirs]
            if pair.theirs in factors
            else table[pair.theirs] * _factor(pair, words[0], table, units or RunUnits())
            for pair in pairs
        )
        for pair, values in zip(pairs[1:], columns, strict=True):
            known = np.isfinite(time + values)
            label = f"{Path(words[0]).stem}: {pair.theirs}"
            found.append(Comparison(pair.ours, label, time[known], values[known]))
    return found
