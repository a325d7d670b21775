"""Tables of measurements, as people and spreadsheets write them."""

import csv
import itertools
import math
import re
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import Refusal
from ..read.files import REFERENCE, read_lines
from ..spreadsheet import unguarded
from ..words import counted
from .units import bare, is_unit

Columns = dict[str, NDArray[np.float64]]

MOST_COLUMNS, LONGEST_NAME = 1000, 200
SEPARATORS = ",;\t "  # of two in a header, the later is more likely a part of a name
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([ed][-+]?\d+)?", re.IGNORECASE | re.ASCII)
NUMERIC_START = re.compile(rf"{NUMBER.pattern}|[-+]?(nan|inf|infinity)\b", re.IGNORECASE)
# A line whose first cell is a number.
ROW_START = re.compile(rf'[\s,;"]*({NUMERIC_START.pattern})([\s,;"]|$)', re.IGNORECASE)
NUMBER_CELL = re.compile(rf'(?:^|[,;\t]) *"?{NUMBER.pattern}"? *(?=[,;\t]|$)', re.IGNORECASE)
TIME = re.compile(r"(?<![a-z])time(?![a-z])|^(t|tau|time)(?=m?s$|[\W_]|$)", re.IGNORECASE)
HASH = r"#(?!N/A|[A-Z/0]+[!?])"  # but for a spreadsheet's errors, such as #DIV/0!
# A semicolon also starts a row whose first cell is empty, but not before a space or a lone phrase.
COMMENT_LINE = re.compile(rf"\s*({HASH}|;\s|;[^\W\d][^;]*$)")
COMMENT_AT_END = re.compile(rf"\s{HASH}(?!\d).*")  # but for a name such as Gauge #2


class Table(Columns):
    """By heading. `units` holds what a row below the header says of each."""

    units: dict[str, str]


class Line(NamedTuple):
    place: str
    text: str
    is_comment: bool


def parse_number(text: str) -> float:
    """Raises ValueError with the end of a sentence about the text."""
    if "," in text:
        raise ValueError("has a comma. Write decimals with a point, and no thousands separators")
    value = float(text.lower().replace("d", "e")) if NUMBER.fullmatch(text) else math.nan
    if not math.isfinite(value):
        raise ValueError("is not a finite number")
    return value


def _lines(path: Path) -> Iterator[Line]:
    """Those that hold anything."""
    for number, line in enumerate(read_lines(path, REFERENCE), 1):
        is_comment = bool(
            COMMENT_LINE.match(line := line.rstrip("\n").replace("\N{MINUS SIGN}", "-"))
        )
        text = line.lstrip("#; \t") if is_comment else COMMENT_AT_END.sub("", line)
        if re.search(r'[^\s,;"]', text):
            yield Line(f"{path}:{number}", text, is_comment)


def _is_first_row(line: Line, heads: Sequence[Line]) -> bool:
    """Rows may start with a label, and titles may hold numbers too."""
    if ROW_START.match(line.text):
        return True
    cells = [cell.strip('" ') for head in heads for cell in re.split("[,;\t]", head.text)]
    below_header = any(map(TIME.search, cells)) and not NUMBER_CELL.search(heads[-1].text)
    return below_header and len(NUMBER_CELL.findall(line.text)) > 1


def _top(path: Path, lines: Iterator[Line]) -> tuple[list[Line], list[Line], Line]:
    """The last two lines above the numbers, the comments after them, and the first row."""
    heads: deque[Line] = deque(maxlen=2)
    comments: deque[Line] = deque(maxlen=2)
    for line in lines:
        if line.is_comment:
            comments.append(line)
        elif not _is_first_row(line, heads):
            heads.append(line)
            comments.clear()
        elif heads:
            return list(heads), list(comments), line
        elif comments and not ROW_START.match(comments[-1].text):
            return list(comments), [], line  # NumPy writes its header as a comment
        else:
            raise Refusal(f"{line.place}: numbers come before any header. Name the columns above.")
    raise Refusal(f"{path} has no rows of numbers.")


def _separator(header: Line, row: Line) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        sample = header.text[:1000].replace("'", "")  # which it would take for quotes
        return sniffer.sniff(sample, "".join(set(SEPARATORS) & set(row.text))).delimiter
    except csv.Error as error:
        raise Refusal(
            f"{header.place}: there is one column, or the rows have other separators than the "
            "header. Give times and values, with commas between them."
        ) from error


def _rest_of_cell(row: Line, lines: Iterator[Line]) -> Iterator[str]:
    """A cell in quotes may go on over lines, but a stray quote must not swallow rows."""
    for line in itertools.takewhile(lambda line: not ROW_START.match(line.text), lines):
        yield f" {line.text}"
    raise Refusal(f"{row.place}: a quote is not closed.")


def _cells(line: Line, separator: str, more: Iterable[str] = ()) -> list[str]:
    text = line.text if separator == ";" else re.sub(r"\s;.*", "", line.text)
    if separator == " ":
        text = " ".join(text.split())
    try:
        texts = itertools.chain([text], more)
        cells = next(csv.reader(texts, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise Refusal(f"{line.place}: {error}.") from error
    return [cell.strip() for cell in cells]


def _are_units(cells: list[str], names: list[str]) -> bool:
    return (
        len(cells) == len(names)
        and all(name for name, cell in zip(names, cells, strict=True) if cell)
        and any(map(is_unit, cells))
        and not any(TIME.search(cell) and not is_unit(cell) for cell in cells)
    )


def _header(heads: list[Line], comments: list[Line], separator: str) -> tuple[list[str], list[str]]:
    """Names and units. Titles may stand above the header, and a row of units below it."""
    header, units = heads[-1], []
    for upper, lower in [*itertools.pairwise(heads), *((header, each) for each in comments)]:
        if _are_units(cells := _cells(lower, separator), _cells(upper, separator)):
            header, units = upper, cells
            break
    place, names = header.place, list(map(unguarded, _cells(header, separator)))
    if any(map(NUMBER.fullmatch, names)):
        word = next((name for name in names if name and not NUMBER.fullmatch(name)), header.text)
        raise Refusal(
            f'{place}: "{word:.80}" is not a finite number, and a header holds no numbers.'
        )
    while names and not names[-1]:
        names.pop()
    if len(names) > MOST_COLUMNS or max(map(len, names), default=0) > LONGEST_NAME:
        raise Refusal(
            f"{place}: the limits are {MOST_COLUMNS} columns, and {LONGEST_NAME} characters in a "
            "name. Keep only the columns to draw."
        )
    counts = Counter(name.lower() for name in names)
    if twice := [name for name in names if name and counts[name.lower()] > 1]:
        raise Refusal(f'{place}: two columns are named "{twice[0]}". Rename one.')
    return names, units


def _row(row: Line, lines: Iterator[Line], separator: str, count: int) -> list[str]:
    cells = _cells(row, separator, _rest_of_cell(row, lines))
    if len(cells) < count or any(cells[count:]):
        hint = "Is it cut short?" if len(cells) < count else "Is there a decimal comma?"
        found = counted(len(cells), "value")
        raise Refusal(f"{row.place}: the row has {found}, and the header {count}. {hint}")
    return cells[:count]


class _Column:
    """Only its end shows whether it holds numbers or remarks."""

    def __init__(self, name: str) -> None:
        self.name, self.values, self.fault = name, array("d"), ""
        self.has_number = self.has_word = False

    @property
    def is_remarks(self) -> bool:
        """One of them may start with a number."""
        return not self.has_number and (self.has_word or not self.fault)

    def add(self, place: str, cell: str) -> None:
        self.has_number |= bool(NUMERIC_START.fullmatch(cell.replace(",", "")))
        self.has_word |= bool(cell) and not NUMERIC_START.match(cell)
        try:
            self.values.append(parse_number(cell) if cell else math.nan)
        except ValueError as error:
            self.fault = self.fault or f'{place}: {self.name} = "{cell:.80}" {error}.'


def read_reference(path: Path) -> Table:
    """An empty cell is a gap. Columns of remarks, and those without a name, are left out."""
    lines = _lines(path)
    heads, comments, first = _top(path, lines)
    separator = _separator(heads[-1], first)
    names, units = _header(heads, comments, separator)
    columns = [_Column(name) for name in names]
    for row in itertools.chain([first], lines):
        if not row.is_comment:
            for column, cell in zip(columns, _row(row, lines, separator, len(names)), strict=True):
                column.add(row.place, cell)

    table = Table()
    table.units = dict(zip(names, map(bare, units), strict=False))
    for column in columns:
        if column.name and not column.is_remarks:
            if column.fault:
                raise Refusal(column.fault)
            table[column.name] = np.array(column.values)
    if len(table) < 2:
        raise Refusal(f"{heads[-1].place}: there is one column of numbers. Give times and values.")
    return table
