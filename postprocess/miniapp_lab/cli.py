"""The commands. Matplotlib is slow to load, so it waits until there is something to draw."""

import os
import re
import shlex
import shutil
import sys
from argparse import Namespace
from pathlib import Path

from . import options
from .analyse.analysis import analyse
from .analyse.projection import Request
from .analyse.scaling import curve_of
from .errors import BAD_INPUT, FAILED, INTERRUPTED, Refusal
from .read.files import INPUT, checksum, read_text
from .read.results import Link, read_probe
from .run import launch, slurm
from .run.bench import bench, find_cases, usual_inputs
from .run.cluster import Site, read_site
from .run.study import THE_INPUT, Study, kept_sources, sources_of

SBATCH_OPTIONS = ("account", "partition", "reservation", "time")
SITE_OPTIONS = ("gpus_per_node", "cpus_per_task")
BAD_PATHS = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)


def _report(folders: list[Path], out: Path, args: Namespace) -> int:
    link = Link(1e-6 * args.link[0], args.link[1]) if args.link else None
    analyses = analyse(folders, args.probe, Request(args.project_to, args.fit_up_to, link))

    from .report.report import write_report

    path = write_report(analyses, out)
    for analysis in analyses:
        print(f"\n{analysis.curve.label}", *(each.text for each in analysis.findings()), sep="\n  ")
    print(f"\nReport: {path}")
    return max(analysis.exit_code for analysis in analyses)


def _program(name: str, remedy: str) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    raise Refusal(f"{name} is not a program that can be run. {remedy}")


def _miniapp(args: Namespace) -> Path:
    return _program(args.exe, "Give the path of miniapp with --exe.")


def _launcher(args: Namespace, site: Site | None) -> str:
    try:
        words = shlex.split(args.launcher or "") or ["srun" if site else "mpirun"]
    except ValueError as error:
        raise Refusal(f"--launcher {args.launcher}: {error}.") from error
    if site:
        _program("sbatch", "Without Slurm, leave out --site.")
        words = site.launcher(words)
    _program(words[0], "Load MPI, or give --launcher.")
    return shlex.join(words)


def _describe_study(args: Namespace, site: Site | None) -> Study:
    for name in (*SBATCH_OPTIONS, *SITE_OPTIONS, "sbatch", "no_wait"):
        if getattr(args, name) is not None and not args.site:
            raise Refusal(f"--{name.replace('_', '-')} is for Slurm. Give --site too.")
    for override in args.overrides:
        if re.match(r"\s*(run\.scaling|output\.directory)\s*=", override, re.IGNORECASE):
            raise Refusal(f"the study itself sets {override}. Use --mode and --out.")
    if args.input.exists() and not args.input.is_file():
        raise Refusal(f"{args.input} is not an ordinary file, of which a copy could be kept.")
    folder = args.out or Path("out", f"{args.input.stem}-{args.mode}")
    study = Study(
        folder=folder,
        label=args.label or folder.resolve().name,
        mode=args.mode,
        input=str(args.input.absolute()),
        input_text=read_text(args.input, INPUT),
        overrides=args.overrides,
        exe=str(_miniapp(args)),
        exe_sha256="",
        launcher=_launcher(args, site),
        cores=None if args.site else len(os.sched_getaffinity(0)),
        repeats=args.repeats,
        ranks=sorted(set(args.ranks)),
        sources=kept_sources(folder, args.input),
    )
    named = launch.files_read(study)
    launch.refuse_impossible_ranks(study)
    study.exe_sha256 = checksum(Path(study.exe))  # only now is it known to be a program
    study.sources = study.sources or sources_of({THE_INPUT: args.input, **named})
    return study


def _run_on_slurm(study: Study, site: Site, args: Namespace) -> None:
    given = {name: value for name, value in vars(args).items() if value is not None}
    extra = [f"--{name}={given[name]}" for name in SBATCH_OPTIONS if name in given]
    queued = slurm.submit(study, site, extra + (args.sbatch or []))
    if not args.no_wait:
        slurm.wait(queued)


def _study(args: Namespace) -> int:
    site = read_site(args.site).using(args.gpus_per_node, args.cpus_per_task) if args.site else None
    study = _describe_study(args, site)
    if args.probe:
        read_probe(args.probe)  # now, and not after hours in the queue
    with study.claimed(keep_label=not args.label):
        launch.refuse_changed_files(study)
        launch.files_read(study)  # the copies must do without the files that lay beside them
        if site:
            _run_on_slurm(study, site, args)
        else:
            launch.run_here(study)
    if args.no_wait:
        print("Run the same command without --no-wait for the report.")
        return 0
    if args.no_report:
        curve = curve_of(study, study.label)
        for run in curve.runs:
            if run.state == "mismatched":
                print(f"{run.name}: {run.outcome}")
        return curve.exit_code
    return _report([study.folder], study.folder, args)


def _plot(args: Namespace) -> int:
    from .plot.plot import Options, plot

    chosen = Options(args.colour, args.step, args.reference, args.scale, not args.no_animation)
    for path in plot(args.folder, args.out or args.folder / "pictures", chosen):
        print(f"Picture: {path}", flush=True)
    if not any(args.folder.glob("snapshot-*.h5")):
        print("For maps, particles and an animation, run with output.snapshot_every=STEPS.")
    return 0


def main(arguments: list[str] | None = None) -> int:
    parser = options.parser()
    args, rest = parser.parse_known_args(arguments)
    if rest and (args.command != "study" or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {shlex.join(rest)}")
    try:
        if args.command == "study":
            args.overrides += rest  # they may come after the options, as with miniapp
            return _study(args)
        if args.command == "bench":
            exe = _miniapp(args)
            cases = find_cases(args.inputs or usual_inputs(exe), args.only)
            return bench(exe, cases, args.repeats, args.out)
        if args.command == "plot":
            return _plot(args)
        if args.command == "script":
            print(read_site(args.site).batch_script(), end="")
            return 0
        usual = args.studies[0] if len(args.studies) == 1 else Path("out/report")
        return _report(args.studies, args.out or usual, args)
    except Refusal as refusal:
        message, code = str(refusal), BAD_INPUT
    except MemoryError:
        message, code = "there is not enough memory.", FAILED
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        code = BAD_INPUT if isinstance(error, BAD_PATHS) else FAILED
    except KeyboardInterrupt:
        message, code = "interrupted.", INTERRUPTED
        if args.command == "study":
            message += " The same command does what is left."
            if args.site:
                message += " The Slurm jobs go on."
    print(f"miniapp-lab: {message}", file=sys.stderr)
    return code
