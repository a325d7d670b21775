"""A study's folder.

study.json says what is measured, kept-input holds the copies that the runs read, and ranks-N/run-K
holds one attempt. Attempts that failed are kept, so a machine that fails now and then cannot hide
behind the runs that went well. Nothing in the folder is ever removed.
"""

import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..errors import Refusal
from ..publish.publish import scratch_in, write_json
from ..read.files import checksum, new_folder
from ..read.results import Json, read_json
from .runs import EXIT_CODE, INTERRUPTED, Run, held_against_the_first, read_run

FORMAT = 2  # a study of format 1 has no copies, and its runs read the originals
DESCRIPTION, KEPT = "study.json", "kept-input"
RUN_FOLDER = re.compile(r"ranks-(\d+)/run-(\d+)")
THE_INPUT = "input file"  # among the keys that name files
NO_CHECKPOINTS = ["checkpoint.every=0", "checkpoint.every_seconds=0"]


@dataclass(frozen=True)
class Source:
    """A file that the runs read."""

    original: str
    sha256: str
    copy: str  # its name in KEPT


def sources_of(paths: dict[str, Path]) -> dict[str, Source]:
    """A copy keeps the end of its name, which may tell its format."""
    return {
        key: Source(str(path.absolute()), checksum(path), f"{number}-" * (number > 0) + path.name)
        for number, (key, path) in enumerate(paths.items())
    }


@dataclass
class Study:
    folder: Path
    label: str
    mode: str
    input: str
    input_text: str
    overrides: list[str]
    exe: str
    exe_sha256: str
    launcher: str
    cores: int | None  # of the machine, if the runs were started on it directly
    repeats: int
    ranks: list[int]
    format_version: int = FORMAT
    sources: dict[str, Source] = field(default_factory=dict)  # THE_INPUT, and then by key

    def runs(self) -> list[Run]:
        """By rank count, and then in the order of their making."""
        numbered = [
            (int(match[1]), int(match[2]), folder)
            for folder in self.folder.glob("ranks-*/run-*")
            if (match := RUN_FOLDER.fullmatch(f"{folder.parent.name}/{folder.name}"))
            and folder.is_dir()
        ]
        runs = (read_run(folder) for _, _, folder in sorted(numbered))
        return held_against_the_first([run for run in runs if run.state != "interrupted"])

    def missing(self, ranks: int, runs: list[Run]) -> int:
        return max(self.repeats - sum(r.ranks == ranks and r.state == "valid" for r in runs), 0)

    def add_run(self, ranks: int) -> Path:
        return new_folder(self.folder / f"ranks-{ranks:04d}", "run")

    def unfinished(self) -> list[Run]:
        return [run for run in self.runs() if run.state == "unfinished"]

    def write_off_interrupted(self) -> None:
        """Those of Slurm jobs may yet be finished."""
        for run in self.unfinished():
            if not run.job:
                (run.folder / EXIT_CODE).write_text(f"{INTERRUPTED}\n")

    def path_of(self, source: Source) -> Path:
        """Where the runs read it."""
        if self.format_version == 1:
            return Path(source.original)
        return self.folder.resolve() / KEPT / source.copy

    def checksums(self) -> dict[Path, str]:
        """What must be as it was, whenever a run starts."""
        files = {self.path_of(source): source.sha256 for source in self.sources.values()}
        return {Path(self.exe): self.exe_sha256, **files}

    def arguments(self) -> list[str]:
        """Of miniapp, but for the output folder. The user may turn file output on again."""
        paths = {key: self.path_of(source) for key, source in self.sources.items()}
        line = [self.exe, str(paths.pop(THE_INPUT, self.input))]
        line += ["output.snapshot_every=0", *NO_CHECKPOINTS, *self.overrides]
        return [
            *line,
            *(f"{key}={path}" for key, path in paths.items()),
            f"run.scaling={self.mode}",
        ]

    def command(self, run: Path) -> list[str]:
        return [*self.arguments(), f"output.directory={run.resolve()}"]

    def save(self) -> None:
        fields = asdict(self)
        del fields["folder"]
        if self.format_version == 1:
            del fields["sources"]
        write_json(self.folder / DESCRIPTION, fields)

    def keep_copies(self) -> None:
        """After save(), so that the next call completes what a kill has cut short."""
        for source in self.sources.values():
            if not (kept := self.path_of(source)).exists():
                with scratch_in(kept.parent) as scratch:
                    shutil.copyfile(source.original, scratch / kept.name)
                    if checksum(scratch / kept.name) != source.sha256:
                        raise Refusal(f"{source.original} has changed since the study began.")
                    (scratch / kept.name).replace(kept)

    def continue_from(self, earlier: "Study", keep_label: bool) -> None:
        """Runs of different problems or programs must not share a curve."""
        for name, what in (
            ("mode", "mode"),
            ("overrides", "list of overrides"),
            ("exe_sha256", "build of miniapp"),
        ):
            if getattr(self, name) != getattr(earlier, name):
                raise Refusal(f"{self.folder} holds a study with another {what}. Use a new --out.")
        changed = [THE_INPUT] * (self.input_text != earlier.input_text)
        if earlier.format_version > 1:
            now, then = (
                {key: s.sha256 for key, s in each.sources.items()} for each in (self, earlier)
            )
            changed += [
                key for key in then | now if key != THE_INPUT and now.get(key) != then.get(key)
            ]
        if changed:
            text = f"{self.folder} holds a study with another {changed[0]}. Use a new --out"
            if earlier.format_version > 1:
                kept = self.folder / KEPT / earlier.sources[THE_INPUT].copy
                text += f", or go on with the study as it began by giving {kept} as the input"
            raise Refusal(f"{text}.")
        self.format_version = earlier.format_version
        if earlier.format_version > 1:
            self.input, self.sources = earlier.input, earlier.sources
        if keep_label:
            self.label = earlier.label

    @contextmanager
    def claimed(self, keep_label: bool) -> Iterator[None]:
        """Within it, the folder describes this study, and no other process adds runs to it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.folder / ".lock", "a") as lock:
            with suppress(OSError):  # some parallel file systems cannot lock
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    text = f"another study is at work in {self.folder}. Wait for it."
                    raise Refusal(text) from None
            if os.path.lexists(self.folder / DESCRIPTION):
                self.continue_from(open_study(self.folder), keep_label)
            elif found := [*self.folder.glob(KEPT), *self.folder.glob("ranks-[0-9]*/run-[0-9]*")]:
                raise Refusal(f"{found[0]} is there, but no {DESCRIPTION}. Use a new --out.")
            self.save()
            self.keep_copies()
            self.write_off_interrupted()
            yield


def kept_sources(folder: Path, path: Path) -> dict[str, Source]:
    """Those of the study in the folder, if `path` is its copy of the input."""
    if path.resolve().parent != folder.resolve() / KEPT:
        return {}
    return open_study(folder).sources


def open_study(folder: Path) -> Study:
    if not (folder / DESCRIPTION).exists():
        raise Refusal(
            f"{folder} has no {DESCRIPTION}. Give the --out folder of `miniapp-lab study`."
        )

    def parse(fields: Json) -> Study:
        names = Study.__dataclass_fields__.keys() - {"folder", "sources"}
        study = Study(folder=folder, **{name: fields[name] for name in names})
        if study.format_version > 1:
            sources = {THE_INPUT: fields["sources"][THE_INPUT], **fields["sources"]}
            study.sources = {key: Source(**source) for key, source in sources.items()}
        return study

    return read_json(folder / DESCRIPTION, parse, newest=FORMAT)
