"""What a page says first, and findings.json holds."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from ..errors import FAILED, INVALID, SLOW
from ..read.results import Json


class Finding(NamedTuple):
    level: Literal["good", "plain", "warning", "fault"]
    text: str
    kind: str = "note"  # docs/diagnosis.md lists them
    facts: Mapping[str, Any] = MappingProxyType({})

    def as_json(self) -> Json:
        return {"kind": self.kind, "level": self.level, "text": self.text, **self.facts}


class Place(NamedTuple):
    rank: int
    host: str
    address: str

    def __str__(self) -> str:
        device = f", {self.address}" * (":" in self.address)  # a CPU has no PCI address
        return f"rank {self.rank} ({self.host}{device})"

    @property
    def title(self) -> str:
        return "R" + str(self)[1:]


def place_of(devices: list[Json], rank: int) -> Place:
    return Place(rank, devices[rank].get("host", ""), devices[rank].get("address", ""))


def exit_code_of(findings: list[Finding]) -> int:
    """Of compare and accept. A wrong answer counts before a failure, and that before slowness."""
    codes = {"wrong-answer": INVALID, "failed": FAILED}
    codes |= dict.fromkeys(("slower", "slow-rank", "slow-link", "throttled"), SLOW)
    kinds = {finding.kind for finding in findings}
    return next((code for kind, code in codes.items() if kind in kinds), 0)
