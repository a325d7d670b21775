"""What the folders of a report hold: studies, single runs and probes."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import INVALID, Refusal
from ..read.results import Probe, Results, read_probe, read_results
from ..run.study import DESCRIPTION
from .analysis import Analysis, analyse, probe_for
from .diagnosis import diagnose
from .findings import Finding
from .machine import probe_findings, probe_verdict
from .projection import Request

RESULTS, PROBE = "results.json", "probe.json"


@dataclass(frozen=True)
class OneRun:
    label: str
    results: Results
    probe: Probe | None

    @property
    def exit_code(self) -> int:
        return 0 if self.results.valid else INVALID

    def findings(self) -> list[Finding]:
        of_probe = probe_findings(self.probe, "In the probe: ") if self.probe else []
        return diagnose([self.results], self.probe) + of_probe


@dataclass(frozen=True)
class OneProbe:
    label: str
    probe: Probe
    exit_code: int = 0

    def findings(self) -> list[Finding]:
        return probe_verdict(self.probe)


Subject = Analysis | OneRun | OneProbe


def subjects_of(
    folders: list[Path], probe: Path | None, request: Request, with_io: bool
) -> list[Subject]:
    """A sweep's folder stands for its studies."""
    studies: list[Path] = []
    others: list[Subject] = []
    for folder in dict.fromkeys(folders):
        if (folder / DESCRIPTION).exists():
            studies.append(folder)
        elif (folder / RESULTS).exists():
            run = read_results(folder / RESULTS)
            others.append(OneRun(str(folder), run, probe_for(run, folder, probe)))
        elif swept := sorted(path.parent for path in folder.glob(f"*=*/{DESCRIPTION}")):
            studies += swept
        elif (folder / PROBE).exists():
            others.append(OneProbe(str(folder), read_probe(folder / PROBE)))
        else:
            raise Refusal(
                f"{folder} has no {DESCRIPTION}, {RESULTS} or {PROBE}. Give the folder of a study, "
                "a finished run or a probe."
            )
    return [*analyse(studies, probe, request, with_io), *others]
