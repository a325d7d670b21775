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
NUMERIC_START = re.compile(rf"{NUMBER.pattern}|[-+]?(nan|inf|infinity)\b", re.IGNORECASE)
# A line whose first cell is a number.
ROW_START = re.compile(rf'[\s,;"]*({NUMERIC_START.pattern})([\s,;"]|$)', re.IGNORECASE)
# A cell of a row of units: anything in brackets, a dash, nothing, or a common unit.
UNIT = re.compile(r"[(\[].*[)\]]|-?|[mck]?(s|m|Pa|K|N|J)(/s)?|bar|kg/m\S*")
HASH = r"#(?!N/A|[A-Z/0]+[!?])"  # but for a spreadsheet's errors, such as #DIV/0!
# A semicolon also starts a row whose first cell is empty, but not before a space or a lone phrase.
COMMENT_LINE = re.compile(rf"\s*({HASH}|;\s|;[^\W\d][^;]*$)")


def parse_number(text: str) -> float:
    """Raises ValueError with the end of a sentence about the text."""
    if "," in text:
        raise ValueError("has a comma. Write decimals with a point, and no thousands separators")
    value = float(text.lower().replace("d", "e")) if NUMBER.fullmatch(text) else math.nan
    if not math.isfinite(value):
        raise ValueError("is not a finite number")
    return value


def _heads_and_rows(path: Path) -> tuple[list[Line], list[Line]]:
    """The lines above the numbers, and the rest. NumPy writes its header as a comment."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
    comments: list[Line] = []
    heads: list[Line] = []
    rows: list[Line] = []
    for number, line in enumerate(text.split("\n"), 1):
        place, bare = f"{path}:{number}", re.sub(rf"\s{HASH}.*", "", line)
        if COMMENT_LINE.match(line):
            comments += [] if rows else [(place, line.lstrip("#; \t"))]
        elif re.search(r'[^\s,;"]', bare):
            (rows if rows or ROW_START.match(bare) else heads).append((place, bare))
    if not rows:
        raise Refusal(f"{path} has no rows of numbers.")
    heads = heads or [comment for comment in comments[-1:] if not ROW_START.match(comment[1])]
    if not heads:
        raise Refusal(f"{rows[0][0]}: numbers come before any header. Name the columns above them.")
    return heads, rows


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


def _names(heads: list[Line], separator: str) -> list[str]:
    """Titles may stand above the header, and a row of units below it."""
    place, names = heads[-1][0], _cells(heads[-1], separator)
    if any(map(NUMBER.fullmatch, names)):
        word = next((name for name in names if name and not NUMBER.fullmatch(name)), heads[-1][1])
        raise Refusal(f'{place}: "{word}" is not a finite number, and a header holds no numbers.')
    if len(heads) > 1 and separator != " ":
        above = _cells(heads[-2], separator)
        if len(above) == len(names) and all(above) and all(map(UNIT.fullmatch, names)):
            place, names = heads[-2][0], above
    while names and not names[-1]:
        names.pop()
    lowered = [name.lower() for name in names]
    for name in filter(None, names):
        if lowered.count(name.lower()) > 1:
            raise Refusal(f'{place}: two columns are named "{name}". Rename one.')
    return names


def _row(row: Line, separator: str, count: int) -> list[str]:
    cells = _cells(row, separator)
    if len(cells) < count or any(cells[count:]):
        hint = "Is it cut short?" if len(cells) < count else "Is there a decimal comma?"
        found = counted(len(cells), "value")
        raise Refusal(f"{row[0]}: the row has {found}, and the header {count}. {hint}")
    return cells[:count]


def _value(place: str, name: str, cell: str) -> float:
    try:
        return parse_number(cell) if cell else math.nan
    except ValueError as error:
        raise Refusal(f'{place}: {name} = "{cell}" {error}.') from error


def read_reference(path: Path) -> Columns:
    """An empty cell is a gap. Columns of remarks, and those without a name, are left out."""
    heads, rows = _heads_and_rows(path)
    marks = (mark for mark in ",;\t" if mark in heads[-1][1] and any(mark in r for _, r in rows))
    separator = next(marks, " ")
    names = _names(heads, separator)
    table = [_row(row, separator, len(names)) for row in rows]

    columns: Columns = {}
    for name, cells in zip(names, zip(*table, strict=True), strict=True):
        if name and (not columns or any(map(NUMERIC_START.match, cells))):
            values = [_value(row[0], name, cell) for row, cell in zip(rows, cells, strict=True)]
            columns[name] = np.array(values)
    if len(columns) < 2:
        raise Refusal(f"{heads[-1][0]}: there is one column of numbers. Give times and values.")
    return columns
