"""A cluster, as a file describes it, and what its batch scripts and a study's jobs ask of Slurm."""

import math
import re
import shlex
from configparser import ConfigParser
from configparser import Error as IniError
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import Refusal
from ..read.files import INPUT, read_text

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("sites").glob("*.ini"))}
USUAL_MINUTES = 15

# The words that go into #SBATCH lines, which have no safe way to quote, are plain ones.
NAME, COUNT = r"[\w.+-]+", r"[1-9][0-9]{0,5}"
FORMS = {
    "gpus_per_node": (f"0|{COUNT}", "a whole number"),
    "gres": (f"gpu(:{NAME})?", "gpu or gpu:TYPE, without a count"),
    "cpus_per_task": (COUNT, "a whole number above 0"),
    "whole_nodes": ("yes|no", "yes or no"),
    "partitions": (rf"({NAME}(:{COUNT})?(\s+|$))*", "a list of NAME or NAME:MOST_NODES"),
    "environment": (r"([A-Za-z_]\w*=\S*(\s+|$))*", "a list of NAME=VALUE"),
    "srun": (r"(--\S+(\s+|$))*", "a list of --option=VALUE"),
    "script_partition": (NAME, "one name"),
    "preset": ("nvidia|amd|cpu", "nvidia, amd or cpu"),
    "about": ("(?s).*", "text"),
    "modules": (".*", "one line"),
    "cmake": (".*", "one line"),
}


@dataclass(frozen=True)
class Site:
    """docs/studies.md explains the keys."""

    name: str
    gpus_per_node: int
    gres: str = "gpu"
    cpus_per_task: int = 1
    whole_nodes: bool = False
    partitions: str = ""
    environment: str = ""
    srun: str = ""
    script_partition: str = ""
    preset: str = "nvidia"
    about: str = ""
    modules: str = ""
    cmake: str = ""
    spare_gpus: int = 0  # of a whole node, where ranks take only some

    def using(self, gpus_per_node: int | None, cpus_per_task: int | None) -> "Site":
        """Jobs that leave the site's GPUs alone also leave out what it sets for them."""
        site = replace(self, cpus_per_task=cpus_per_task or self.cpus_per_task)
        if gpus_per_node in (None, self.gpus_per_node):
            return site
        if not gpus_per_node:
            return replace(site, gpus_per_node=0, whole_nodes=False, environment="", srun="")
        spare = max(self.gpus_per_node - gpus_per_node, 0)
        return replace(site, gpus_per_node=gpus_per_node, spare_gpus=spare)

    def partition_for(self, nodes: int) -> str:
        """Empty if none is large enough, which leaves the choice to Slurm or the user."""
        listed = (each.partition(":") for each in self.partitions.split())
        return next((name for name, _, most in listed if not most or nodes <= int(most)), "")

    def header(self, name: str, ranks: int, partition: str = "") -> list[str]:
        """The start of a job. It has as few nodes as hold the ranks, filled as evenly as can be."""
        options = [f"--job-name={name}", f"--time={USUAL_MINUTES}"]
        if self.gpus_per_node:
            nodes = math.ceil(ranks / self.gpus_per_node)
            per_node = math.ceil(ranks / nodes)
            options += [f"--nodes={nodes}", f"--ntasks-per-node={per_node}"]
            if self.whole_nodes:
                gpus = f"{self.gres}:{self.gpus_per_node + self.spare_gpus}".removeprefix("gpu:")
                options += [f"--gpus-per-node={gpus}", "--exclusive"]
            else:
                options.append(f"--gres={self.gres}:{per_node}")
            partition = partition or self.partition_for(nodes)
        else:
            options.append(f"--ntasks={ranks}")
        options += [f"--cpus-per-task={self.cpus_per_task}", "--export=ALL"]
        options += [f"--partition={partition}"] * bool(partition)
        return [f"#SBATCH {option}" for option in options]

    def exports(self) -> list[str]:
        settings = (each.partition("=") for each in self.environment.split())
        return [
            "export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK",
            *(f"export {name}={shlex.quote(value)}" for name, _, value in settings),
        ]

    def launcher(self, words: list[str]) -> list[str]:
        """The site's options come first, so that the user's override them."""
        return [words[0], *self.srun.split() * (Path(words[0]).name == "srun"), *words[1:]]

    def batch_script(self) -> str:
        configure = f"cmake --preset {self.preset} {self.cmake}".strip()
        comments = [
            *self.about.splitlines(),
            "",
            *[f"Load:    module load {self.modules}"] * bool(self.modules),
            f"Build:   {configure}",
            f"         cmake --build --preset {self.preset} -j",
            "Submit:  sbatch --account=PROJECT THIS_FILE INPUT.ini [key=value ...]",
            "",
            "HDF5 must be the parallel one. Submit with the modules loaded. Options of sbatch",
            f"override those below. This file is the output of `miniapp-lab script {self.name}`.",
        ]
        # Without --wait, a frozen rank could hold the nodes after the others have given up on it.
        srun = shlex.join(self.launcher(["srun", "--wait=120"]))
        lines = [
            "#!/bin/bash",
            *(f"# {line}".rstrip() for line in comments),
            "",
            *self.header("miniapp", self.gpus_per_node or 1, self.script_partition),
            "",
            *self.exports(),
            f'{srun} "${{MINIAPP_EXE:-build/{self.preset}/miniapp}}" "$@"',
        ]
        return "\n".join(lines) + "\n"


def read_site(name: str) -> Site:
    """One that is shipped, or else a file."""
    path = SHIPPED.get(name.lower(), Path(name))
    if not path.exists():
        raise Refusal(f"{name} is no site. Give one of {', '.join(SHIPPED)}, or a site's file.")
    text = read_text(path, INPUT)
    ini = ConfigParser(interpolation=None, delimiters="=", inline_comment_prefixes="#;")
    try:
        ini.read_string(text, str(path))
    except IniError as error:
        raise Refusal(" ".join(str(error).split())) from error
    if ini.sections() != ["site"] or "gpus_per_node" not in ini["site"]:
        raise Refusal(f"{path} must have one section, [site], with gpus_per_node in it.")

    fields: dict[str, Any] = {}
    for key, value in ini["site"].items():
        found = re.search(rf"^[ \t]*{re.escape(key)}\s*=", text, re.IGNORECASE | re.MULTILINE)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        if key not in FORMS:
            raise Refusal(f"{path}:{line}: {key} is no key. The keys are: {', '.join(FORMS)}.")
        if not re.fullmatch(FORMS[key][0], value):
            raise Refusal(f"{path}:{line}: {key} = {value} must be {FORMS[key][1]}.")
        fields[key] = int(value) if key.endswith(("_per_node", "_per_task")) else value
    fields["whole_nodes"] = fields.get("whole_nodes") == "yes"
    return Site(path.stem if path in SHIPPED.values() else " ".join(path.name.split()), **fields)
