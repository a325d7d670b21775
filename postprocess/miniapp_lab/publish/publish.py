"""The one place that replaces or removes what report, plot and bench leave in a folder.

A file is a command's own only while it is as the command wrote it. A picture carries its own proof;
the hashes of other files are in a hidden list beside them.
"""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import Refusal
from ..read.files import JSON, MIB, checksum
from ..read.results import Json, read_json
from .seal import is_picture, is_sealed, seal


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """From there a rename puts a whole file in place."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
        yield Path(name)


def write_json(path: Path, fields: Json) -> None:
    with scratch_in(path.parent) as scratch:
        (scratch / path.name).write_text(json.dumps(fields, indent=2) + "\n")
        (scratch / path.name).replace(path)


def list_path(folder: Path, command: str) -> Path:
    return folder / f".miniapp-lab-{command}.json"


def _hashes(paths: Collection[Path]) -> list[list[str]]:
    return [[path.name, checksum(path)] for path in paths if not is_picture(path)]


def _own_files(folder: Path, command: str) -> set[Path]:
    path = list_path(folder, command)
    listed = read_json(path, lambda fields: list(fields["files"])) if path.exists() else []
    names = {name for name, _ in listed}

    def is_own(path: Path) -> bool:
        if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
            return False
        if is_picture(path):
            return is_sealed(path, command)
        small = path.stat().st_size <= JSON.mib * MIB
        return path.name in names and small and [path.name, checksum(path)] in listed

    return set(filter(is_own, folder.iterdir()))


def _refuse_others(targets: Collection[Path], own: set[Path], command: str) -> None:
    if others := [str(path) for path in targets if os.path.lexists(path) and path not in own]:
        raise Refusal(
            f"{command} would write over {', '.join(others)}, which it did not write, or which "
            "changed since. Move that away, or give another --out."
        )


@contextmanager
def publishing(
    folder: Path, command: str, names: Collection[str] = (), adopted: Collection[Path] = ()
) -> Iterator[Path]:
    """Gives an empty folder, whose files then take the place of the command's earlier ones.

    A clash with one of `names` is refused before the work. `adopted` count as the command's own.
    """
    with scratch_in(folder) as draft:
        own = _own_files(folder, command) | set(adopted)
        _refuse_others([folder / name for name in names], own, command)
        yield draft

        own = _own_files(folder, command) | set(adopted)
        moves = {folder / path.name: path for path in sorted(draft.iterdir()) if path.is_file()}
        _refuse_others(moves, own, command)
        for path in filter(is_picture, moves.values()):
            seal(path, command)
        # The old files stay listed too, so that a kill among the moves disowns none.
        if listed := _hashes([*own, *moves.values()]):
            write_json(list_path(folder, command), {"format_version": 1, "files": listed})
        for stale in own - moves.keys():
            stale.unlink()
        for target, path in moves.items():
            path.replace(target)
