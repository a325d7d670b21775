"""A comparison of speeds, as text and as a page."""

from pathlib import Path

from ..analyse.scaling import Range
from ..compare.speeds import Comparison
from ..publish.publish import publishing
from .markup import table, tag
from .parts import PAGE, finding_list, number, write_page

HEAD = ["Case", "Old", "New", "Unit", "Change", "Verdict"]


def _rows(comparison: Comparison) -> list[list[str]]:
    def rate(each: Range) -> str:
        return number(each.median) + f" ({number(each.min)} to {number(each.max)})" * (
            each.min < each.max
        )

    return [
        [each.name, *map(rate, each.rates), each.new[0].unit, f"{each.gain:+.1%}", each.verdict]
        for each in comparison.changes
    ]


def comparison_text(comparison: Comparison) -> str:
    rows = [HEAD, *_rows(comparison)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    lines += [
        "",
        "What differs:" if comparison.differences else "The input, build and machine are the same.",
    ]
    lines += [f"  {what}: {old} -> {new}" for what, old, new in comparison.differences]
    return "\n".join([*lines, "", *(finding.text for finding in comparison.findings)])


def write_comparison(comparison: Comparison, old: Path, new: Path, folder: Path) -> Path:
    body = [finding_list(comparison.findings), tag("h2", "Rates")]
    body.append(
        tag("p", f"From {old} to {new}: medians, and the range of the repeats.", class_="aside")
    )
    body += [table(HEAD, _rows(comparison), "numbers"), tag("h2", "What differs")]
    body.append(
        table(["", "Old", "New"], comparison.differences, "words")
        if comparison.differences
        else tag("p", "Nothing in the input, the build or the machine.")
    )
    with publishing(folder, "compare") as draft:
        write_page(draft, "miniapp comparison", comparison.findings, body)
    return folder / PAGE
