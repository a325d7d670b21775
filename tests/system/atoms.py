"""Configurations, input files and plain all-pairs sums for the tests of molecular dynamics."""

import itertools
from dataclasses import dataclass

import numpy as np
from conftest import ROOT

COPPER = ROOT / "inputs/potentials/copper.eam.alloy"
SILICON = {name: ROOT / f"inputs/potentials/silicon.{name}" for name in ("sw", "tersoff")}
FCC = np.array([[0, 0, 0], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
DIAMOND = np.concatenate([FCC, FCC + 0.25])


@dataclass
class Atoms:
    lo: np.ndarray
    length: np.ndarray
    position: np.ndarray
    velocity: np.ndarray | None = None
    type: np.ndarray | None = None  # from 1
    masses: tuple = ()
    id: np.ndarray | None = None
    title: str = "made by a test"

    def text(self, sections=""):
        """As a LAMMPS data file."""
        count = len(self.position)
        ids = np.arange(1, count + 1) if self.id is None else self.id
        types = np.ones(count, int) if self.type is None else self.type
        lines = [self.title, "", f"{count} atoms", f"{max(types)} atom types", ""]
        for lo, length, axis in zip(self.lo, self.length, "xyz", strict=True):
            lines.append(f"{lo:.17g} {lo + length:.17g} {axis}lo {axis}hi")
        if self.masses:
            lines += ["", "Masses", "", *(f"{n + 1} {m}" for n, m in enumerate(self.masses))]
        lines += [sections, "", "Atoms # atomic", ""]
        lines += [f"{n} {t} {row(x)}" for n, t, x in zip(ids, types, self.position, strict=True)]
        if self.velocity is not None:
            lines += ["", "Velocities", ""]
            lines += [f"{n} {row(v)}" for n, v in zip(ids, self.velocity, strict=True)][::-1]
        return "\n".join(lines) + "\n"

    def write(self, path, sections=""):
        path.write_text(self.text(sections))
        return path


def row(values):
    return " ".join(f"{value:.17g}" for value in values)


def crystal(cells, constant, masses=(1.0,)):
    """A perfect fcc cube at rest. With two masses, the atoms at the cells' corners are type 2."""
    corners = np.array(list(itertools.product(range(cells), repeat=3)))
    sites = (corners[:, None] + FCC).reshape(-1, 3)
    types = np.tile([max(len(masses), 1), 1, 1, 1], len(corners))
    return Atoms(np.zeros(3), np.full(3, cells * constant), sites * constant, None, types, masses)


def shaken_crystal(cells, constant, speed, masses=(1.0,), basis=FCC):
    """A crystal off its sites and off the origin, with shuffled, gapped ids."""
    random = np.random.RandomState(2026)
    corners = np.array(list(itertools.product(*map(range, cells))))
    sites = (corners[:, None] + basis).reshape(-1, 3)
    lo = np.array([-3.0, 11.5, 0.25])
    return Atoms(
        lo=lo,
        length=np.array(cells) * constant,
        position=lo + (sites + random.uniform(-0.04, 0.04, sites.shape)) * constant,
        velocity=random.uniform(-speed, speed, sites.shape),
        type=np.arange(len(sites)) * 7 % 11 % len(masses) + 1,
        masses=masses,
        id=random.permutation(len(sites)) * 3 + 5,
    )


def displacements(run):
    """Of each atom, from the first snapshot to the last."""
    first, last = (
        frame["position"] + frame["image"] * frame["box_length"]
        for frame in (run.snapshot(0), run.snapshot())
    )
    return last - first


def separations(position, length, cutoff):
    """(i, j, x_i - x_j, r) of all ordered pairs and images within the cutoff."""
    nearest = position[:, None] - position
    nearest -= length * np.round(nearest / length)
    images = itertools.product(*([-1, 0, 1] if side < 2 * cutoff else [0] for side in length))
    found = []
    for image in images:
        apart = nearest + np.array(image) * length
        r = np.linalg.norm(apart, axis=2)
        i, j = np.nonzero((r < cutoff) & (r > 0))
        found.append((i, j, apart[i, j], r[i, j]))
    return [np.concatenate(part) for part in zip(*found, strict=True)]


def gather_forces(count, i, apart, force_over_r):
    return np.stack([np.bincount(i, force_over_r * along, count) for along in apart.T], axis=1)


def lennard_jones(position, length, cutoff=2.5):
    """The energy and the forces."""
    i, _, apart, r = separations(position, length, cutoff)
    forces = gather_forces(len(position), i, apart, 48 * r**-14 - 24 * r**-8)
    return 2 * np.sum(r**-12 - r**-6), forces


def cleri_rosato_energy(position, length):
    """From the formulas of the paper, with the taper that docs/md.md states."""
    i, _, _, r = separations(position, length, 6.25)
    stretch = r / (3.615 / np.sqrt(2)) - 1
    t = np.clip((r - 5.75) / 0.5, 0, 1)
    taper = 1 - 10 * t**3 + 15 * t**4 - 6 * t**5
    band = np.bincount(i, 1.224**2 * np.exp(-2 * 2.278 * stretch) * taper)
    return np.sum(0.0855 * np.exp(-10.96 * stretch) * taper) - np.sqrt(band).sum()


# Second-moment metals with made-up numbers: atomic number, mass, repulsion and hopping.
METALS = {
    "Ni": (28, 58.6934, 0.04, 1.1),
    "Co": (27, 58.9332, 0.09, 1.5),
    "H": (1, 1.008, 0.01, 0.4),
}


def fading(r, rate):
    t = np.clip((r - 4) / 0.95, 0, 1)
    return np.exp(-rate * (r / 2.49 - 1)) * (1 - 10 * t**3 + 15 * t**4 - 6 * t**5)


def metal_density(name, r):
    return METALS[name][3] ** 2 * fading(r, 4.5)


def metal_pair(first, second, r):
    return (METALS[first][2] + METALS[second][2]) * fading(r, 11)


def metal_energy(atoms, names):
    """From the formulas, for types of these names."""
    i, j, _, r = separations(atoms.position, atoms.length, 4.95)
    first, second = (np.array(names)[atoms.type[end] - 1] for end in (i, j))
    pairs = sum(map(metal_pair, first, second, r)) / 2
    return pairs - np.sqrt(np.bincount(i, list(map(metal_density, second, r)))).sum()


def five_a_line(values):
    return "\n".join(row(values[at : at + 5]) for at in range(0, len(values), 5))


def metal_table(names, form="alloy", lay_out=None, title="made up", energy=1, lattice="fcc"):
    """An EAM table. `lay_out` turns the functions that follow one heading into text, and `energy`
    is one eV in the table's unit."""
    lay_out = lay_out or (lambda functions: "\n".join(map(five_a_line, functions)))
    r, embedding = np.arange(398) * 0.0125, -energy * np.sqrt(np.arange(403) * 0.1)
    knots = "403 0.1 398 0.0125 4.95"
    heading = {name: f"{METALS[name][0]} {METALS[name][1]} 3.52 {lattice}" for name in names}
    if form == "eam":
        (name,) = names
        charge = np.sqrt(energy * r * metal_pair(name, name, r) / (27.2 * 0.529))
        functions = lay_out([embedding, charge, metal_density(name, r)])
        return "\n".join([title, heading[name], knots, functions, ""])
    lines = [title, "for", "tests", f"{len(names)} {' '.join(names)}", knots]
    for name in names:
        densities = [metal_density(name, r)] * (len(names) if form == "fs" else 1)
        lines += [heading[name], lay_out([embedding, *densities])]
    pairs = [(a, b) for at, a in enumerate(names) for b in names[: at + 1]]
    lines.append(lay_out([energy * r * metal_pair(a, b, r) for a, b in pairs]))
    return "\n".join([*lines, ""])
