"""A ReFrame test for accepting a machine: each solver must validate on many ranks, with the digest
that one rank gives, and at no less than the rate that the site asks for. Then every GPU must pass
`miniapp-lab accept`.

    reframe -C SITE.py -c jobs/acceptance.py -r --performance-report \\
        -S exe=$PWD/build/nvidia/miniapp -S ranks=8 -S gpus_per_node=4 \\
        -S least_rates=heat2d:500000,lj_melt:200 -S minutes=30
"""

import copy
import difflib
import shlex
from pathlib import Path

import reframe as rfm
import reframe.utility.sanity as sn
import reframe.utility.typecheck as typ
from reframe.core.backends import getlauncher
from reframe.core.builtins import parameter, run_after, sanity_function, variable

INPUTS = Path(__file__).resolve().parents[1] / "inputs"
UNITS = {
    "heat2d": "Mcell-updates/s",
    "lj_melt": "Matom-steps/s",
    "spheric2": "Mparticle-steps/s",
}
MISTYPED: list[str] = []


def ask_for_ranks(test: rfm.RunOnlyRegressionTest) -> None:
    test.num_tasks = test.ranks
    if test.gpus_per_node:
        test.num_tasks_per_node = min(test.gpus_per_node, test.ranks)
        test.job.options.append(f"--gres=gpu:{test.num_tasks_per_node}")


@rfm.simple_test
class MiniappAcceptance(rfm.RunOnlyRegressionTest):
    case = parameter(list(UNITS))
    exe = variable(str, value="miniapp")
    ranks = variable(int, value=4)
    gpus_per_node = variable(int, value=0)
    overrides = variable(typ.List[str], value=[])
    least_rates = variable(typ.Dict[str, float], value={})

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    sourcesdir = None
    time_limit = "15m"

    @classmethod
    def setvar(cls, name: str, value: object) -> bool:
        """ReFrame only warns of an unknown -S variable, since it may be another test's."""
        if name != "least_rates" and difflib.get_close_matches(name.lower(), ["least_rates"]):
            MISTYPED.append(name)
        return bool(type(cls).setvar(cls, name, value))

    # Not after "init", where an error makes ReFrame skip the test and still succeed.
    @run_after("setup")
    def refuse_thresholds_that_hold_nothing(self) -> None:
        if MISTYPED:
            raise ValueError(f"-S {MISTYPED[0]} is no variable. Did you mean least_rates?")
        for case, rate in self.least_rates.items():
            if case not in UNITS:
                raise ValueError(f"least_rates names {case!r}. The cases are: {', '.join(UNITS)}")
            if not rate > 0:
                raise ValueError(f"least_rates gives {case} the rate {rate}, which is not above 0")

    @run_after("setup")
    def describe_the_runs(self) -> None:
        ask_for_ranks(self)
        self.executable = shlex.quote(self.exe)
        arguments = [str(INPUTS / f"{self.case}.ini"), *self.overrides]
        self.executable_opts = [shlex.quote(argument) for argument in arguments]

        line = [self.launcher_of_one_rank(), self.executable, *self.executable_opts]
        self.postrun_cmds = [" ".join([*line, "output.directory=alone", ">alone.txt"])]

        unit = UNITS[self.case]
        self.perf_variables = {"rate": sn.make_performance_function(self.rate(), unit)}
        if self.case in self.least_rates:
            self.reference = {"*": {"rate": (self.least_rates[self.case], 0, None, unit)}}

    def launcher_of_one_rank(self) -> str:
        alone = copy.copy(self.job)
        alone.num_tasks = alone.num_tasks_per_node = 1
        command: str = self.job.launcher.run_command(alone)
        # ReFrame gives srun no count, so that it starts all tasks of the allocation.
        if self.job.launcher.registered_name == "srun":
            command += " --nodes=1 --ntasks=1 --ntasks-per-node=1"
        return command

    def rate(self) -> object:
        return sn.extractsingle(r"^Rate: (\S+)", self.stdout, 1, float)

    @sanity_function
    def validates_with_the_digest_of_one_rank(self) -> object:
        checks, digests = [], []
        for output, ranks in ((self.stdout, self.ranks), ("alone.txt", 1)):
            started = sn.extractsingle(r"^Decomposition:.*\((\d+) ranks?\)", output, 1, int)
            checks.append(sn.assert_eq(started, ranks, "a run had {0} ranks, and not {1}"))
            checks.append(sn.assert_found(r"^Solution validates", output))
            digests.append(sn.extractsingle(r"^Digest: (\w+)", output, 1))
        return sn.all([*checks, sn.assert_eq(*digests, "the digest is {0}, and on one rank {1}")])


@rfm.simple_test
class MiniappBurnIn(rfm.RunOnlyRegressionTest):
    case = parameter(["burn_in"])
    exe = variable(str, value="miniapp")
    lab = variable(str, value="miniapp-lab")
    ranks = variable(int, value=4)
    gpus_per_node = variable(int, value=0)
    minutes = variable(float, value=10.0)
    tolerance = variable(float, value=10.0)

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    sourcesdir = None
    keep_files = ["accept"]

    @run_after("setup")
    def describe_the_run(self) -> None:
        """The command starts the ranks itself."""
        ask_for_ranks(self)
        self.time_limit = 60 * (self.minutes + 15)
        launcher = self.job.launcher.command(self.job)[0]
        self.job.launcher = getlauncher("local")()
        self.executable = shlex.quote(self.lab)
        options = {"exe": self.exe, "launcher": launcher, "ranks": self.ranks, "out": "accept"}
        options |= {"minutes": self.minutes, "tolerance": self.tolerance}
        self.executable_opts = ["accept", *(shlex.quote(f"--{k}={v}") for k, v in options.items())]

    @sanity_function
    def is_accepted(self) -> object:
        return sn.assert_found(r"^Accepted$", self.stdout, "see accept/report.html")
