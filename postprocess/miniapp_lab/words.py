"""Numbers in sentences."""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def ranks_text(*counts: int) -> str:
    *others, last = counts
    return f"{', '.join(map(str, others))} and {last} ranks" if others else counted(last, "rank")


def duration(seconds: float) -> str:
    unit, scale = (
        ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 9.995e-4 else ("µs", 1e6)
    )
    return f"{seconds:.0f} s" if seconds >= 999 else f"{scale * seconds:.3g} {unit}"


def amount(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"
