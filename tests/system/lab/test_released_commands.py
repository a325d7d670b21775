"""The commands and options of release 0.1.0. More may come, but none may go or change."""

import re

import pytest

from .tools import HERE

RUNS = "--exe --repeats"
REPORT = "--out --probe --link --project-to --fit-up-to"
SLURM = """--site --account --partition --reservation --time --gpus-per-node --cpus-per-task
    --sbatch --no-wait"""

# With the words that the options take.
COMMANDS = {
    "study": f"""{RUNS} {REPORT} {SLURM} --mode --ranks --label --launcher --no-report
        strong weak slurm puhti roihu lumi""",
    "report": REPORT,
    "plot": """--out --step --colour --color --reference --scale --no-animation
        pressure speed rank density type energy""",
    "bench": f"{RUNS} --inputs --out --only",
}

STUDY_FILES = """report.html scaling.csv runs.csv projection.csv extrap.jsonl
    ranks-0001/run-1/results.json ranks-0002/run-1/results.json"""


@pytest.mark.parametrize("command", COMMANDS)
def test_options(lab, command):
    found = re.findall(r"[\w-]+", lab(command, "--help"))
    assert not [name for name in COMMANDS[command].split() if name not in found]


def test_version(lab):
    assert lab("--version").startswith("miniapp-lab ")


def test_files_of_a_study(lab, tmp_path):
    lab("study", "heat.ini", *HERE, "--ranks", 1, 2, "--repeats", 1)
    folder = tmp_path / "out/heat-strong"
    assert not [name for name in STUDY_FILES.split() if not (folder / name).exists()]


def test_exit_codes(lab):
    once = [*HERE, "--ranks", 1, "--repeats", 1]
    lab("study", "heat.ini", *once, "--launcher", "false", code=1)
    lab("study", "heat.ini", "--no-such-option", code=2)
    lab("study", "md.ini", "md.energy_tolerance=1e-20", *once, code=3)
