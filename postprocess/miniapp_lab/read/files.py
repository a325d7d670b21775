"""Reading files, each kind up to its stated size."""

import hashlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import Refusal, TooLarge

MIB = 2**20


class Limit(NamedTuple):
    what: str
    mib: int

    def check(self, place: object, size: int) -> None:
        if size > self.mib * MIB:
            raise TooLarge(
                f"{place} is over {self.mib} MiB, the limit for {self.what}. Is it the right file?"
            )


INPUT = Limit("an input file", 4)
JSON = Limit("a JSON file", 64)
REFERENCE = Limit("a reference table", 128)
SERIES = Limit("a run's table", 1024)
NOTE = Limit("a run's exit code or job number", 1)
LINE = Limit("a line", 1)


def read_bytes(path: Path, limit: Limit) -> bytes:
    limit.check(path, path.stat().st_size)
    with open(path, "rb") as file:
        content = file.read(limit.mib * MIB + 1)
    limit.check(path, len(content))  # a pipe or a device has no size
    return content


def read_text(path: Path, limit: Limit) -> str:
    text = read_bytes(path, limit).decode("utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path, limit: Limit) -> Iterator[str]:
    """With their line ends."""
    limit.check(path, path.stat().st_size)
    size = 0
    with open(path, encoding="utf-8-sig") as file:
        for number in itertools.count(1):
            try:
                line = file.readline(LINE.mib * MIB + 1)
            except UnicodeDecodeError as error:
                raise Refusal(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
            if not line:
                return
            size += len(line)
            LINE.check(f"line {number} of {path}", len(line))
            limit.check(path, size)
            yield line


def read_ends(path: Path) -> str:
    """The first and the last MiB of a log, which may be of any length."""
    with open(path, "rb") as file:
        start = file.read(MIB)
        file.seek(max(len(start), path.stat().st_size - MIB))
        return (start + file.read(MIB)).decode(errors="replace")


def checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(MIB):
            digest.update(block)
    return digest.hexdigest()


def new_folder(parent: Path, stem: str) -> Path:
    """STEM-1, or the first number that is free."""
    parent.mkdir(parents=True, exist_ok=True)
    folder = unused(parent, stem + "-{}")
    folder.mkdir()
    return folder


def unused(folder: Path, pattern: str) -> Path:
    taken = {path.name for path in folder.iterdir()}
    names = map(pattern.format, itertools.count(1))
    return folder / next(name for name in names if name not in taken)
