"""The command line."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from . import __version__
from .analyse.projection import Request
from .compare.reference import parse_number
from .run.cluster import SHIPPED, USUAL_MINUTES

MOST_RANKS = 1_000_000
SITE = f"{', '.join(SHIPPED)}, or a file that describes your own; slurm is a generic cluster"


def _path(text: str) -> Path:
    """A shell leaves the tilde of --out=~/x alone."""
    return Path(os.path.expanduser(text))


def _positive(text: str) -> float:
    try:
        if (value := parse_number(text)) <= 0:
            raise ValueError("is not above 0")
    except ValueError as error:
        raise ArgumentTypeError(f'"{text}" {error}') from error
    return value


def _count(text: str) -> int:
    value = _positive(text)
    if value != int(value) or value > MOST_RANKS:
        raise ArgumentTypeError(f'"{text}" is not a whole number from 1 to {MOST_RANKS}')
    return int(value)


def _count_or_none(text: str) -> int:
    return 0 if text == "0" else _count(text)


def _percent(text: str) -> float:
    return 0 if text == "0" else _positive(text) / 100


def _sweep(text: str) -> list[str]:
    key, _, values = text.partition("=")
    each = [value.strip() for value in values.split(",")]
    if "." not in key or not all(each):
        raise ArgumentTypeError(f'"{text}" is not of the form section.key=VALUE,VALUE')
    return [f"{key.strip()}={value}" for value in dict.fromkeys(each)]


def _add_report_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("report").add_argument
    add(
        "--probe", type=_path, metavar="FILE", help="from miniapp --probe (default: DIR/probe.json)"
    )
    add(
        "--with-io",
        action="store_true",
        help="count the writing of checkpoints and other files in a study's times",
    )
    add(
        "--link",
        type=_positive,
        nargs=2,
        metavar=("MICROSECONDS", "GB_PER_S"),
        help="the network's latency and bandwidth per rank, in place of the probe's",
    )
    add(
        "--project-to",
        type=_count,
        default=Request.most_ranks,
        metavar="RANKS",
        help="(default: %(default)s)",
    )
    add(
        "--fit-up-to",
        type=_count,
        default=Request.fit_up_to,
        metavar="RANKS",
        help="fit the projection on these only, and compare it with the larger runs",
    )


def _add_slurm_options(parser: ArgumentParser, time: str) -> None:
    add = parser.add_argument_group("Slurm").add_argument
    add("--site", help=f"submit jobs to {SITE}")
    for name in ("account", "partition", "reservation"):
        add(f"--{name}", metavar="NAME")
    add("--time", help=f"the limit of {time}")
    add("--gpus-per-node", type=_count_or_none, metavar="N", help="0 asks for no GPUs")
    add("--cpus-per-task", type=_count, metavar="N")
    add("--sbatch", action="append", metavar="OPTION", help="any other, as in --sbatch=--exclusive")


def _add_exe(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--exe",
        type=os.path.expanduser,
        default="miniapp",
        metavar="PATH",
        help="(default: miniapp, from PATH)",
    )


def _add_launcher(parser: ArgumentParser) -> None:
    text = "with its options (default: mpirun; srun with --site)"
    parser.add_argument("--launcher", metavar="COMMAND", help=text)


def _add_run_options(parser: ArgumentParser) -> None:
    _add_exe(parser)
    parser.add_argument("--repeats", type=_count, default=3, metavar="N", help="(default: 3)")


def _add_bench(parser: ArgumentParser) -> None:
    add = parser.add_argument
    _add_run_options(parser)
    add(
        "--inputs", type=_path, metavar="DIR", help="(default: inputs/bench, or the installed ones)"
    )
    add("--out", type=_path, default=Path("out/bench"), metavar="DIR", help="(default: out/bench)")
    add(
        "--only",
        nargs="+",
        default=[""],
        metavar="TEXT",
        help="cases with any of these in the name",
    )


def _add_study(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=_path, metavar="INPUT.ini")
    add("overrides", nargs="*", metavar="section.key=value")
    _add_run_options(parser)
    add("--mode", type=str.lower, choices=("strong", "weak"), default="strong")
    add("--ranks", type=_count, nargs="+", required=True, metavar="N")
    add("--out", type=_path, metavar="DIR", help="(default: out/NAME-MODE)")
    add("--label", metavar="TEXT", help="the study's name in reports (default: that of DIR)")
    add(
        "--sweep",
        type=_sweep,
        action="append",
        metavar="section.key=A,B",
        help="make a study for each value, and overlay them",
    )
    _add_launcher(parser)
    add("--no-report", action="store_true", help="only make the runs")
    add(
        "--no-wait",
        action="store_true",
        default=None,
        help="submit to Slurm, and leave the report for later",
    )
    _add_slurm_options(
        parser, f"a job, which makes all repeats of one rank count (default: {USUAL_MINUTES})"
    )
    _add_report_options(parser)


def _add_accept(parser: ArgumentParser) -> None:
    add = parser.add_argument
    _add_exe(parser)
    add("--ranks", type=_count, required=True, metavar="N", help="one for each GPU")
    add("--minutes", type=_positive, default=10, metavar="M", help="(default: 10)")
    add(
        "--out", type=_path, default=Path("out/accept"), metavar="DIR", help="(default: out/accept)"
    )
    add(
        "--tolerance",
        type=_percent,
        default=0.1,
        metavar="PERCENT",
        help="how much slower than the median a device may be (default: 10)",
    )
    add(
        "--memory",
        type=_positive,
        metavar="MIB",
        help="the most for a rank to fill (default: 80%% of a GPU's, and 64 on a CPU)",
    )
    _add_launcher(parser)
    _add_slurm_options(parser, f"the job (default: {USUAL_MINUTES} more than --minutes)")


def _add_compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("old", type=_path, metavar="OLD")
    add("new", type=_path, metavar="NEW")
    add(
        "--tolerance",
        type=_percent,
        default=0.05,
        metavar="PERCENT",
        help="the change of a rate that is allowed (default: 5)",
    )
    add("--out", type=_path, metavar="DIR", help="also write a page and findings.json")


def _add_script(parser: ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help=SITE)


def _add_report(parser: ArgumentParser) -> None:
    parser.add_argument("studies", type=_path, nargs="+", metavar="DIR")
    parser.add_argument(
        "--out", type=_path, metavar="DIR", help="(default: DIR, or out/report for several)"
    )
    _add_report_options(parser)


def _add_plot(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=_path, metavar="OUTDIR")
    add("--out", type=_path, metavar="DIR", help="(default: OUTDIR/pictures)")
    add("--step", type=int, help="the snapshot to draw (default: the last)")
    add(
        "--colour",
        "--color",
        type=str.lower,
        nargs="+",
        default=[],
        metavar="NAME",
        help="of particles: pressure, speed, rank, density, type or energy; the first is animated",
    )
    add(
        "--reference",
        nargs="+",
        action="append",
        default=[],
        metavar=("FILE.csv", "PROBE=COLUMN"),
        help="measurements to draw beside the probes; may be given again",
    )
    add(
        "--scale",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN=FACTOR",
        help="multiply a reference's column, to bring it into the run's units",
    )
    add("--no-animation", action="store_true")


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="miniapp-lab", description="Studies, reports and pictures of miniapp."
    )
    top.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = top.add_subparsers(dest="command", required=True)
    for name, add, text in (
        ("study", _add_study, "make the runs that a scaling study lacks, and report it"),
        ("report", _add_report, "write report.html for studies, single runs or probes"),
        ("compare", _add_compare, "say what became slower between two runs, studies or benches"),
        ("accept", _add_accept, "test a machine's GPUs for wrong answers and slowness"),
        ("plot", _add_plot, "draw the output of a run"),
        ("bench", _add_bench, "run the benchmark inputs on one rank, and print a table"),
        ("script", _add_script, "print a batch script for one run at a site"),
    ):
        add(commands.add_parser(name, help=text, description=text, allow_abbrev=False))
    return top
