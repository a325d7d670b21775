"""A picture's proof that a command drew it under this name, and that nobody has changed it since.

The proof is a comment near the end of the file, so it goes wherever the picture is moved.
"""

import hashlib
import zlib
from pathlib import Path

from ..read.files import MIB

MARK = b"miniapp-lab "
END_BYTES = {".png": 12, ".gif": 1}  # of the block that must come last
MOST_BYTES = 256 * MIB


def _comment(path: Path, command: str, picture: bytes) -> bytes:
    text = MARK + hashlib.sha256(f"{command} {path.name} ".encode() + picture).hexdigest().encode()
    if path.suffix == ".gif":
        return b"\x21\xfe" + bytes([len(text)]) + text + b"\0"
    data = b"Comment\0" + text
    chunk = b"tEXt" + data
    return len(data).to_bytes(4, "big") + chunk + zlib.crc32(chunk).to_bytes(4, "big")


def is_picture(path: Path) -> bool:
    return path.suffix in END_BYTES and path.name.isascii()


def seal(path: Path, command: str) -> None:
    picture, end = path.read_bytes(), -END_BYTES[path.suffix]
    path.write_bytes(picture[:end] + _comment(path, command, picture) + picture[end:])


def is_sealed(path: Path, command: str) -> bool:
    end = -END_BYTES[path.suffix]
    start = end - len(_comment(path, command, b""))
    if not -start < path.stat().st_size <= MOST_BYTES:
        return False
    with open(path, "rb") as file:
        file.seek(start, 2)
        if MARK not in file.read():
            return False
    whole = path.read_bytes()
    return whole[start:end] == _comment(path, command, whole[:start] + whole[end:])
