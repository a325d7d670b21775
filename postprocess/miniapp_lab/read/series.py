"""The tables that miniapp writes: series.csv and rdf.csv."""

import csv
import itertools
from pathlib import Path

import numpy as np

from ..compare.reference import MOST_COLUMNS, Columns
from ..errors import Refusal
from ..spreadsheet import unguarded
from .files import SERIES, read_lines


def read_columns(path: Path, *needed: str) -> Columns:
    """A run that is going on may be halfway through the last row."""
    lines = (line for line in read_lines(path, SERIES) if line.endswith("\n") and line.strip())
    heading, first = next(lines, ""), next(lines, "")
    if not first:
        raise Refusal(f"{path} has no rows yet.")
    try:
        names = [unguarded(name) for name in next(csv.reader([heading]))]
        if len(names) > MOST_COLUMNS:
            raise Refusal(f"{path} is over the limit of {MOST_COLUMNS} columns.")
        rows = np.loadtxt(itertools.chain([first], lines), delimiter=",", comments=None, ndmin=2)
        columns = dict(zip(names, rows.T, strict=True))
    except (ValueError, csv.Error) as error:
        raise Refusal(f"{path} is damaged: {error!s:.200}.") from error
    if lacking := [name for name in needed if name not in columns]:
        raise Refusal(f'{path} has no column "{lacking[0]}". Is it the right file?')
    return columns
