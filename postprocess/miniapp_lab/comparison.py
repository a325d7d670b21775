"""Which column of a reference file goes with which column of series.csv."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .errors import Refusal
from .reference import Columns, parse_number, read_reference

TIME = re.compile(r"(t|tau|time)([_ ]*[(\[]?m?s[)\]]?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Comparison:
    column: str  # of series.csv
    label: str
    time: NDArray[np.float64]
    values: NDArray[np.float64]


def _find(name: str, names: Iterable[str]) -> str | None:
    return next((each for each in names if each.lower() == name.strip().lower()), None)


def _require(name: str, columns: Columns, where: str) -> str:
    if found := _find(name, columns):
        return found
    raise Refusal(f'{where} has no column "{name}". It has: {", ".join(columns)}.')


def _scale(tables: list[Columns], scales: list[str]) -> None:
    for scale in scales:
        name, _, factor = scale.rpartition("=")
        found = [(table, column) for table in tables if (column := _find(name, table))]
        if not found:
            raise Refusal(f"--scale {scale} names no column of a reference. Write COLUMN=FACTOR.")
        try:
            for table, column in found:
                table[column] = table[column] * parse_number(factor)
        except ValueError as error:
            raise Refusal(f"--scale {scale} {error}.") from error


def _pairs(
    words: list[str], table: Columns, time: str, series: Columns, probes: list[str]
) -> list[tuple[str, str]]:
    """Each is a column of the series, and one of the table."""
    path, *chosen = words
    if odd := [word for word in chosen if "=" not in word]:
        raise Refusal(f'"{odd[0]}" is not PROBE=COLUMN. Give each file its own --reference.')
    if chosen:
        split = (word.split("=", 1) for word in chosen)
        return [(_require(a, series, "series.csv"), _require(b, table, path)) for a, b in split]

    ours = [name for name in series if name not in ("step", "time")]
    theirs = [name for name in table if name != time]
    pairs = [
        (found, name)
        for name in theirs
        if (found := _find(name, ours) or _find(name.rpartition("_")[0], ours))
    ]
    if not pairs and len(probes) == len(theirs) == 1:
        return [(probes[0], theirs[0])]
    if not pairs:
        raise Refusal(
            f"no column of {path} ({', '.join(theirs)}) is named as one of the run's "
            f"({', '.join(probes or ours)}). Pair them: --reference FILE PROBE=COLUMN."
        )
    return pairs


def comparisons(
    references: list[list[str]], scales: list[str], series: Columns, probes: list[str]
) -> list[Comparison]:
    """A reference is a path, and then any number of PROBE=COLUMN."""
    tables = [read_reference(Path(words[0])) for words in references]
    _scale(tables, scales)
    found = []
    for words, table in zip(references, tables, strict=True):
        time = _find("time", table) or next(filter(TIME.fullmatch, table), next(iter(table)))
        for ours, theirs in _pairs(words, table, time, series, probes):
            known = np.isfinite(table[time] + table[theirs])
            label = f"{Path(words[0]).stem}: {theirs}"
            found.append(Comparison(ours, label, table[time][known], table[theirs][known]))
    return found
