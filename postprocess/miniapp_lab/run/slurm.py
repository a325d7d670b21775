"""Making the runs that a study lacks, as one Slurm job per rank count."""

import os
import shlex
import subprocess
import time
from collections.abc import Iterator
from itertools import accumulate, repeat
from pathlib import Path

from ..errors import FAILED, Refusal
from ..read.files import NOTE, new_folder, read_ends, read_text, unused
from ..words import counted
from .cluster import Site
from .launch import CHANGED, Progress, environment
from .runs import EXIT_CODE, JOB, LOG, Run, read_run
from .study import Study

LONGEST_POLL_SECONDS = 30


def _preamble(site: Site, name: str, ranks: int) -> list[str]:
    return [
        "#!/bin/bash",
        *site.header(name, ranks),
        "#SBATCH --no-requeue",
        *site.exports(),
        # Where the ranks do not fill their nodes, srun ignores --ntasks-per-node and may pack them.
        "unset SLURM_NTASKS_PER_NODE",
        "export SLURM_DISTRIBUTION=${SLURM_DISTRIBUTION:-*,NoPack}",
        f"cd {shlex.quote(str(Path.cwd()))} || exit",
    ]


def job_script(study: Study, site: Site, ranks: int, folders: list[Path]) -> str:
    lines = [
        *_preamble(site, "miniapp-study", ranks),
        f'same() {{ [[ $(sha256sum <"$1") = "$2 "* ]] || ! echo "$1 {CHANGED}"; }}',
    ]
    same = [shlex.join(["same", str(path), sha256]) for path, sha256 in study.checksums().items()]
    for folder in map(Path.resolve, folders):
        log, code = shlex.quote(str(folder / LOG)), shlex.quote(str(folder / EXIT_CODE))
        steps = [*same, f"{study.launcher} -n {ranks} {shlex.join(study.command(folder))}"]
        lines += ["{", " &&\n".join(f"    {step}" for step in steps), f"}} >{log} 2>&1"]
        lines.append(f"echo $? >{code}.tmp && mv {code}.tmp {code}")
    return "\n".join(lines) + "\n"


def _sbatch(script: Path, options: list[str]) -> str:
    """Returns the job's number."""
    line = ["sbatch", "--parsable", *options, script.name]
    done = subprocess.run(
        line, cwd=script.parent, env=environment(), capture_output=True, text=True
    )
    if done.returncode != 0:
        raise Refusal(f"Slurm refused {script}: {' '.join(done.stderr.split())}")
    return done.stdout.strip().split(";")[0]


def _submit(study: Study, site: Site, options: list[str], ranks: int, count: int) -> None:
    folders = [study.add_run(ranks) for _ in range(count)]
    script = folders[0].parent / "job.sh"
    if os.path.lexists(script):
        script = unused(script.parent, "job-again-{}.sh")
    script.write_text(job_script(study, site, ranks, folders))
    try:
        job = _sbatch(script, options)
    except Refusal as refusal:
        for folder in folders:
            folder.rmdir()
        raise Refusal(
            f"{refusal}\n"
            "Jobs that it took go on. Mend the options, and run the study again for the rest."
        ) from None
    for folder in folders:
        (folder / JOB).write_text(job)
    print(f"{script.parent.name}: {counted(count, 'run')} submitted as job {job}", flush=True)


def _pauses() -> Iterator[float]:
    return accumulate(
        repeat(1.2), lambda pause, growth: min(growth * pause, LONGEST_POLL_SECONDS), initial=0.5
    )


def _queue() -> list[str] | None:
    line = ["squeue", "--me", "--all", "--noheader", "--format=%i"]
    queue = subprocess.run(line, capture_output=True, text=True)
    if queue.returncode != 0:
        print(f"squeue failed, so the jobs count as queued: {queue.stderr.strip()}", flush=True)
        return None
    return queue.stdout.split()


def _still_queued(runs: list[Run]) -> list[Run]:
    """Those whose job may yet finish them. The rest of the unfinished ones are marked as failed."""
    queue = _queue()
    for run in runs:
        gone = queue is not None and run.job not in queue
        if gone and not (run.folder / EXIT_CODE).exists():
            cause = f"job {run.job} ended before this run did: see slurm-{run.job}.out"
            (run.folder / EXIT_CODE).write_text(cause)
    return [run for run in runs if not (run.folder / EXIT_CODE).exists()]


def submit(study: Study, site: Site, options: list[str]) -> list[Run]:
    """Returns the runs that are in the queue, from earlier calls too."""
    _still_queued(study.unfinished())
    runs = study.runs()
    for ranks in study.ranks:
        coming = sum(run.ranks == ranks and run.state == "unfinished" for run in runs)
        if (count := study.missing(ranks, runs) - coming) > 0:
            _submit(study, site, options, ranks, count)
    queued = study.unfinished()
    print(f"{study.label}: {counted(len(queued), 'run')} in the queue", flush=True)
    return queued


def wait(queued: list[Run]) -> None:
    progress, pauses = Progress(len(queued)), _pauses()
    while queued:
        time.sleep(next(pauses))
        left = _still_queued(queued)
        for run in queued:
            if run not in left:
                progress.show(read_run(run.folder))
        queued = left


def run_as_job(site: Site, ranks: int, options: list[str], line: list[str], out: Path) -> int:
    """Wait for one job that runs a command. Returns the exit code, and prints the output."""
    folder = new_folder(out, "job").resolve()
    lines = [
        *_preamble(site, "miniapp-accept", ranks),
        f"{shlex.join(line)} >{shlex.quote(str(folder / LOG))} 2>&1",
    ]
    (folder / "job.sh").write_text(
        "\n".join([*lines, f"echo $? >{shlex.quote(str(folder / EXIT_CODE))}", ""])
    )
    job, pauses = _sbatch(folder / "job.sh", options), _pauses()
    print(f"Waiting for job {job}, in {folder}", flush=True)
    while (queue := _queue()) is None or job in queue:
        time.sleep(next(pauses))
    print(read_ends(folder / LOG) if (folder / LOG).exists() else "", end="")
    if not (folder / EXIT_CODE).exists():
        print(f"The job ended before the test did: see {folder}. It may need a longer --time.")
        return FAILED
    return int(read_text(folder / EXIT_CODE, NOTE))
