"""A spreadsheet runs a cell that looks like a formula, unless an apostrophe comes first."""


def _is_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@"))


def guarded(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text
