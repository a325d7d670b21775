"""Print copper.eam.alloy: python3 make_copper.py > copper.eam.alloy

The potential is the second-moment tight-binding model of F. Cleri and V. Rosato, Phys. Rev. B 48,
22 (1993), with their parameters for copper. They sum over five shells of neighbours. Here the
functions fall smoothly to zero between the fifth shell and the sixth.
"""

import math
from collections.abc import Callable

LATTICE_CONSTANT = 3.615  # Angstrom
REPULSION, REPULSION_DECAY = 0.0855, 10.960  # A in eV, and p
HOPPING, HOPPING_DECAY = 1.224, 2.278  # xi in eV, and q
NEAREST = LATTICE_CONSTANT / math.sqrt(2)
TAPER_START, CUTOFF = 5.75, 6.25
HIGHEST_DENSITY = 80.0
KNOTS = 1001


def decay(r: float, rate: float) -> float:
    t = min(max((r - TAPER_START) / (CUTOFF - TAPER_START), 0.0), 1.0)
    taper = 1 - t**3 * (10 - 15 * t + 6 * t**2)
    return math.exp(-rate * (r / NEAREST - 1)) * taper


def print_function(function: Callable[[float], float], end: float) -> None:
    values = [f"{function(end * knot / (KNOTS - 1)):.10e}" for knot in range(KNOTS)]
    for first in range(0, KNOTS, 5):
        print(*values[first : first + 5])


def main() -> None:
    print("UNITS: metal COMMENT: copper after Cleri and Rosato, Phys. Rev. B 48, 22 (1993),")
    print(f"tapered to zero from {TAPER_START} to {CUTOFF} Angstrom.")
    print("Written by make_copper.py.")
    print("1 Cu")
    print(KNOTS, HIGHEST_DENSITY / (KNOTS - 1), KNOTS, CUTOFF / (KNOTS - 1), CUTOFF)
    print(29, 63.546, LATTICE_CONSTANT, "fcc")
    print_function(lambda density: -math.sqrt(density), HIGHEST_DENSITY)
    print_function(lambda r: HOPPING**2 * decay(r, 2 * HOPPING_DECAY), CUTOFF)
    # The paper counts each pair from both ends.
    print_function(lambda r: r * 2 * REPULSION * decay(r, REPULSION_DECAY), CUTOFF)


if __name__ == "__main__":
    main()
