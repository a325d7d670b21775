"""Tables of measurements, as people and spreadsheets write them."""

import csv
import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .errors import Refusal
from .words import counted

Columns = dict[str, NDArray[np.float64]]
Line = tuple[str, str]  # its place and its text

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([ed][-+]?\d+)?", re.IGNORECASE | re.ASCII)
ROW_START = re.compile(rf'[\s,;"]*({NUMBER.pattern}|[-+]?(nan|inf))([\s,;"]|$)', re.IGNORECASE)


def parse_number(text: str) -> float:
    """Raises ValueError with the end of a sentence about the text."""
    if "," in text:
        raise ValueError("has a comma. Write decimals with a point, and no thousands separators")
    value = float(text.lower().replace("d", "e")) if NUMBER.fullmatch(text) else math.nan
    if not math.isfinite(value):
        raise ValueError("is not a finite number")
    return value


def _header_and_rows(path: Path) -> tuple[Line, list[Line]]:
    """The header is the last line above the numbers. It may be a comment, as NumPy writes it."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
    comments: list[Line] = []
    titles: list[Line] = []
    rows: list[Line] = []
    for number, line in enumerate(text.split("\n"), 1):
        place, bare = f"{path}:{number}", re.sub(r"\s#.*", "", line)
        if re.match(r"\s*(#|;\s|;[^\W\d][^;]*$)", line):
            comments += [] if rows else [(place, line.lstrip("#; \t"))]
        elif re.search(r'[^\s,;"]', bare):
            (rows if rows or ROW_START.match(bare) else titles).append((place, bare))
    if not rows:
        raise Refusal(f"{path} has no rows of numbers.")
    if not titles and not comments:
        raise Refusal(f"{rows[0][0]}: numbers come before any header. Name the columns above them.")
    return (titles or comments)[-1], rows


def _cells(line: Line, separator: str) -> list[str]:
    place, text = line
    if separator != ";":
        text = re.sub(r"\s;.*", "", text)
    if separator == " ":
        text = " ".join(text.split())
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise Refusal(f"{place}: {error}.") from error
    return [cell.strip() for cell in cells]


def _names(header: Line, separator: str) -> list[str]:
    names = _cells(header, separator)
    while names and not names[-1]:
        names.pop()
    lowered = [name.lower() for name in names]
    for name in filter(None, names):
        if NUMBER.fullmatch(name):
            raise Refusal(f'{header[0]}: this is no row of numbers, nor a header: it has "{name}".')
        if lowered.count(name.lower()) > 1:
            raise Refusal(f'{header[0]}: two columns are named "{name}". Rename one.')
    return names


def _values(row: Line, separator: str, names: list[str]) -> list[float]:
    """An empty cell is a gap in its column. Columns without a name are left out."""
    cells = _cells(row, separator)
    if len(cells) < len(names) or any(cells[len(names) :]):
        hint = "Is it cut short?" if len(cells) < len(names) else "Is there a decimal comma?"
        found = counted(len(cells), "value")
        raise Refusal(f"{row[0]}: the row has {found}, and the header {len(names)}. {hint}")
    values = []
    for name, cell in zip(names, cells, strict=False):
        try:
            values += [parse_number(cell) if cell else math.nan] if name else []
        except ValueError as error:
            raise Refusal(f'{row[0]}: {name} = "{cell}" {error}.') from error
    return values


def read_reference(path: Path) -> Columns:
    header, rows = _header_and_rows(path)
    used = (mark for mark in ",;\t" if mark in header[1] and any(mark in row for _, row in rows))
    separator = next(used, " ")
    names = _names(header, separator)
    table = np.array([_values(row, separator, names) for row in rows])
    if table.shape[1] < 2:
        raise Refusal(f"{header[0]}: there is one column. It takes a time and a value at least.")
    return dict(zip(filter(None, names), table.T, strict=True))
