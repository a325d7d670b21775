"""The units of a run, and those that the heading of a reference's column may state."""

import re
import unicodedata
from dataclasses import dataclass, field

UNITS = {
    "si": {"time": "s", "length": "m", "speed": "m/s", "pressure": "Pa", "density": "kg/m³"}
    | {"energy": "J", "temperature": "K"},
    "lj": {"time": "τ", "length": "σ", "speed": "σ/τ", "energy": "ε"},
    "metal": {"time": "ps", "length": "Å", "speed": "Å/ps", "energy": "eV"}
    | {"pressure": "bar", "temperature": "K"},
    "unknown": {"time": "the run's unit", "length": "the run's unit", "energy": "the run's unit"},
}
PROBE_QUANTITIES = {
    "pressure": "pressure",
    "velocity": "speed",
    "height": "length",
    "elevation": "length",
    "front": "length",
}

# Spellings, and their size in SI.
SIZES: dict[str, dict[str, float]] = {
    "time": {
        "s sec secs second seconds": 1,
        "ms msec millisecond milliseconds": 1e-3,
        "μs us usec microseconds": 1e-6,
        "ns": 1e-9,
        "ps": 1e-12,
        "fs": 1e-15,
        "min mins minutes": 60,
        "h hr hours": 3600,
    },
    "length": {
        "m metre metres meter meters": 1,
        "km": 1e3,
        "dm": 0.1,
        "cm": 1e-2,
        "mm": 1e-3,
        "μm um": 1e-6,
        "nm": 1e-9,
        "Å angstrom": 1e-10,
        "inch inches": 0.0254,
        "ft feet": 0.3048,
    },
    "speed": {
        "m/s m_s mps": 1,
        "cm/s cm_s": 1e-2,
        "mm/s mm_s": 1e-3,
        "km/h": 1 / 3.6,
        "ft/s": 0.3048,
        "Å/ps": 100,
    },
    "pressure": {
        "Pa pascal N/m2": 1,
        "mPa": 1e-3,
        "hPa mbar": 1e2,
        "kPa kN/m2": 1e3,
        "MPa": 1e6,
        "GPa": 1e9,
        "bar": 1e5,
        "atm": 101325,
        "psi": 6894.757293168,
        "mmHg": 133.322387415,
        "mmH2O": 9.80665,
        "cmH2O": 98.0665,
        "mH2O": 9806.65,
    },
    "density": {"kg/m3": 1, "g/cm3": 1e3},
    "energy": {"J": 1, "kJ": 1e3, "eV": 1.602176634e-19},
    "temperature": {"K": 1},
    # These are known only so that they are not taken for a part of a name.
    "other": {"- % in N kN V mV C °C degC F °F degF deg rad Torr inHg inH2O psig barg kmh mph": 1},
}
KNOWN = {
    spelling: (quantity, size)
    for quantity, sizes in SIZES.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
BRACKETS = re.compile(r"[(\[{<（]([^()\[\]{}<>（）]*)[)\]}>）]")
SEPARATORS = " _,/:-"


def _look_up(unit: str) -> tuple[str, float] | None:
    """In any letter case, unless that leaves a doubt, as between mPa and MPa."""
    unit = re.sub(r"[ _]per[ _]", "/", unicodedata.normalize("NFKC", unit))
    unit = unit.replace("^", "").replace(" ", "")
    alike = [found for spelling, found in KNOWN.items() if spelling.lower() == unit.lower()]
    return KNOWN.get(unit) or (alike[0] if len(alike) == 1 else None)


def quantity_of(unit: str) -> str | None:
    found = _look_up(unit)
    return found[0] if found else None


def contradict(unit: str, other: str) -> bool:
    one, two = _look_up(unit), _look_up(other)
    return bool(one and two and one[0] == two[0] and one != two)


def is_unit(text: str) -> bool:
    return bool(BRACKETS.fullmatch(text) or _look_up(text))


def bare(unit: str) -> str:
    """Without brackets, or the word before it."""
    inside = BRACKETS.fullmatch(unit)
    return (inside[1] if inside else unit).strip().removeprefix("in ")


def unit_in(heading: str, of_time: bool) -> str:
    """What is in brackets, or the end from a unit on: `P1_kPa`, `u m/s`, `z/H`. Or nothing."""
    if inside := BRACKETS.findall(heading):
        return bare(inside[-1])

    def counts(text: str) -> bool:
        """Not the end of level_min or gauge_h."""
        return quantity_of(text) is not None and (of_time or quantity_of(text) != "time")

    tails = [heading[mark.end() :] for mark in re.finditer(f"[{SEPARATORS}]", heading)]
    tails = [heading] * (len(heading) > 1) + tails  # a lone letter, as m, is a name
    words = ((re.split(f"[{SEPARATORS}]", tail)[0], tail) for tail in tails)
    doubtful = (tail for word, tail in words if len(word) > 1 and counts(word))
    ratio = heading if re.search(r"[/*]|_per_", heading) else ""
    return next(filter(counts, tails), "") or next(doubtful, ratio)


@dataclass(frozen=True)
class RunUnits:
    units: dict[str, str] = field(default_factory=UNITS["si"].copy)
    probes: dict[str, str] = field(default_factory=dict)  # the kind of each

    def quantity(self, column: str) -> str | None:
        """An observable's name ends with it, as in max_speed."""
        if column in self.probes:
            return PROBE_QUANTITIES.get(self.probes[column])
        last = column.rpartition("_")[2]
        return last if last in SIZES else None

    def factor(self, unit: str, column: str) -> float:
        """From `unit` to that of a column of the series.

        Raises ValueError with the end of a sentence about the unit.
        """
        units, wanted = self.units, self.quantity(column)
        if not unit or (unit == "-" and not wanted) or unit == units.get(wanted or ""):
            return 1
        if not (theirs := _look_up(unit)):
            raise ValueError("is not a known unit")
        if wanted and theirs[0] != wanted:
            raise ValueError(f"is not a known unit of {wanted}")
        if not (ours := _look_up(units.get(theirs[0], ""))):
            raise ValueError("cannot be converted to the run's units")
        return theirs[1] / ours[1]
