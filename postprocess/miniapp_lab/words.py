"""Numbers in sentences."""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def ranks_text(*counts: int) -> str:
    *others, last = counts
    return f"{', '.join(map(str, others))} and {last} ranks" if others else counted(last, "rank")
