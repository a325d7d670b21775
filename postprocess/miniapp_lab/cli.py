"""The commands. Matplotlib is slow to load, so it waits until there is something to draw."""

import math
import os
import re
import shlex
import shutil
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from . import options
from .analyse.acceptance import judge
from .analyse.findings import exit_code_of
from .analyse.projection import Request
from .analyse.scaling import curve_of
from .analyse.subjects import subjects_of
from .compare.speeds import compare
from .errors import BAD_INPUT, FAILED, INTERRUPTED, Refusal
from .publish.publish import publishing
from .read.files import INPUT, MIB, checksum, new_folder, read_text
from .read.results import Link, read_probe
from .report.comparison import comparison_text, write_comparison
from .report.parts import FINDINGS, PAGE
from .run import launch, slurm
from .run.bench import bench, find_cases, usual_inputs
from .run.cluster import USUAL_MINUTES, Site, read_site
from .run.study import DESCRIPTION, THE_INPUT, Study, kept_sources, sources_of
from .run.trial import Runner, make_trial

SBATCH_OPTIONS = ("account", "partition", "reservation", "time")
SITE_OPTIONS = ("gpus_per_node", "cpus_per_task")
BAD_PATHS = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)


def _report(folders: list[Path], out: Path, args: Namespace) -> int:
    link = Link(1e-6 * args.link[0], args.link[1]) if args.link else None
    request = Request(args.project_to, args.fit_up_to, link)
    subjects = subjects_of(folders, args.probe, request, args.with_io)

    from .report.report import write_report

    path = write_report(subjects, out)
    for subject in subjects:
        print(f"\n{subject.label}", *(each.text for each in subject.findings()), sep="\n  ")
    print(f"\nReport: {path}")
    return max(subject.exit_code for subject in subjects)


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


def _site(args: Namespace) -> Site | None:
    for name in (*SBATCH_OPTIONS, *SITE_OPTIONS, "sbatch", "no_wait"):
        if getattr(args, name, None) is not None and not args.site:
            raise Refusal(f"--{name.replace('_', '-')} is for Slurm. Give --site too.")
    return read_site(args.site).using(args.gpus_per_node, args.cpus_per_task) if args.site else None


def _describe_study(
    args: Namespace, site: Site | None, folder: Path, overrides: list[str], label: str | None
) -> Study:
    for override in overrides:
        if re.match(r"\s*(run\.scaling|output\.directory)\s*=", override, re.IGNORECASE):
            raise Refusal(f"the study itself sets {override}. Use --mode and --out.")
    if args.input.exists() and not args.input.is_file():
        raise Refusal(f"{args.input} is not an ordinary file, of which a copy could be kept.")
    study = Study(
        folder=folder,
        label=label or folder.resolve().name,
        mode=args.mode,
        input=str(args.input.absolute()),
        input_text=read_text(args.input, INPUT),
        overrides=overrides,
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


def _sbatch_options(args: Namespace) -> list[str]:
    given = {name: value for name, value in vars(args).items() if value is not None}
    return [f"--{name}={given[name]}" for name in SBATCH_OPTIONS if name in given] + (
        args.sbatch or []
    )


def _describe_sweep(args: Namespace, site: Site | None, folder: Path) -> list[Study]:
    if len(args.sweep) > 1:
        raise Refusal("a study can sweep one key. Give --sweep once.")
    if (folder / DESCRIPTION).exists():
        raise Refusal(f"{folder} holds a study without a sweep. Use a new --out.")
    return [
        _describe_study(
            args,
            site,
            folder / quote(each, safe="="),
            [*args.overrides, each],
            f"{args.label or ''} {each}".strip(),
        )
        for each in args.sweep[0]
    ]


def _study(args: Namespace) -> int:
    site = _site(args)
    folder = args.out or Path("out", f"{args.input.stem}-{args.mode}")
    if args.sweep:
        studies = _describe_sweep(args, site, folder)
    else:
        studies = [_describe_study(args, site, folder, args.overrides, args.label)]
    if args.probe:
        read_probe(args.probe)  # now, and not after hours in the queue
    with ExitStack() as claims:
        for study in studies:
            claims.enter_context(study.claimed(keep_label=not args.label))
            launch.refuse_changed_files(study)
            launch.files_read(study)  # the copies must do without the files that lay beside them
        queued = []
        for study in studies:
            if site:
                queued += slurm.submit(study, site, _sbatch_options(args))
            else:
                launch.run_here(study)
        if args.no_wait:
            print("Run the same command without --no-wait for the report.")
            return 0
        slurm.wait(queued)
    if args.no_report:
        curves = [curve_of(study, study.label) for study in studies]
        for run in (run for curve in curves for run in curve.runs if run.state == "mismatched"):
            print(f"{run.name}: {run.outcome}")
        return max(curve.exit_code for curve in curves)
    return _report([study.folder for study in studies], folder, args)


def _accept_as_job(args: Namespace, site: Site, exe: Path, launcher: str) -> int:
    line = [sys.executable, "-m", "miniapp_lab", "accept", f"--exe={exe}", f"--out={args.out}"]
    line += [f"--launcher={launcher}", f"--ranks={args.ranks}", f"--minutes={args.minutes}"]
    line += [
        f"--tolerance={100 * args.tolerance:g}",
        *[f"--memory={args.memory}"] * bool(args.memory),
    ]
    limit = f"--time={math.ceil(args.minutes) + USUAL_MINUTES}"
    return slurm.run_as_job(site, args.ranks, [limit, *_sbatch_options(args)], line, args.out)


def _accept(args: Namespace) -> int:
    site, exe = _site(args), _miniapp(args)
    launcher = _launcher(args, site)
    if site:
        return _accept_as_job(args, site, exe, launcher)

    from .report.acceptance import write_acceptance

    with publishing(args.out, "accept", (PAGE, FINDINGS)) as draft:
        runner = Runner(exe, launcher, args.ranks, new_folder(args.out, "runs"))
        trial = make_trial(runner, args.minutes, args.memory and args.memory * MIB)
        findings = judge(trial, args.tolerance)
        write_acceptance(trial, findings, runner.folder, draft)
    code = exit_code_of(findings)
    print("", *(finding.text for finding in findings), f"\nReport: {args.out / PAGE}", sep="\n")
    print("NOT accepted" if code else "Accepted")
    return code


def _compare(args: Namespace) -> int:
    comparison = compare(args.old, args.new, args.tolerance)
    print(comparison_text(comparison))
    if args.out:
        print(f"\nReport: {write_comparison(comparison, args.old, args.new, args.out)}")
    return exit_code_of(comparison.findings)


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
        if args.command == "accept":
            return _accept(args)
        if args.command == "compare":
            return _compare(args)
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
        if args.command in ("study", "accept") and args.site:
            message += " The Slurm jobs go on."
    print(f"miniapp-lab: {message}", file=sys.stderr)
    return code
