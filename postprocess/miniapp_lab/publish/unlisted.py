"""Our files in a folder that has no list of them, as a study of format 1 has not."""

import base64
import re
from pathlib import Path

from ..read.files import JSON, MIB
from .publish import list_path

FIGURE = re.compile(rb'<img src="data:image/png;base64,([\w+/=]+)" alt="([a-z]+-\w+)">')
# How each table starts.
TABLES = {
    r"scaling\.csv": b"study,mode,ranks,runs,seconds,",
    r"runs\.csv": b"study,run,ranks,state,",
    r"projection\.csv": b"study,ranks,in_fit,",
    r"extrap(-\d+)?\.jsonl": b'{"params": {"ranks": ',
}
BENCH_TABLE = re.compile(rb".*, one rank, \d+ runs? of each case\.\n\n\| Case \|(.*\|\n)+")


def _content(path: Path) -> bytes:
    ordinary = path.is_file() and not path.is_symlink()
    return path.read_bytes() if ordinary and path.stat().st_size <= JSON.mib * MIB else b""


def unlisted_report(page: Path, title: str) -> list[Path]:
    """The page, the figures that it holds byte for byte, and the tables."""
    folder = page.parent
    if list_path(folder, "report").exists():
        return []
    html = _content(page)
    if not html.startswith(b"<!DOCTYPE html>") or f"<title>{title}</title>".encode() not in html:
        return []
    held = {folder / f"{name.decode()}.png": data for data, name in FIGURE.findall(html)}
    figures = [path for path, data in held.items() if base64.b64encode(_content(path)) == data]
    tables = [
        path
        for path in folder.iterdir()
        for name, start in TABLES.items()
        if re.fullmatch(name, path.name) and _content(path).startswith(start)
    ]
    return [page, *figures, *tables]


def unlisted_bench(table: Path, probe: Path) -> list[Path]:
    """The bare table, and the probe unless it came later."""
    if list_path(table.parent, "bench").exists() or not BENCH_TABLE.fullmatch(_content(table)):
        return []
    earlier = _content(probe) and probe.stat().st_mtime <= table.stat().st_mtime
    return [table, probe] if earlier else [table]
