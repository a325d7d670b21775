"""Random heat problems, as inputs and as dense matrices that NumPy solves."""

import itertools

import numpy as np

FACES = [f"{axis}_{end}" for axis in "xyz" for end in ("min", "max")]
STEPS = 4


def ini_of(sections):
    def text(value):
        return " ".join(map(str, np.ravel(value)))

    return "".join(
        f"[{name}]\n" + "".join(f"{key} = {text(value)}\n" for key, value in keys.items())
        for name, keys in sections.items()
    )


class Problem:
    """Any value of a face or of air may be a pair, for a ramp over the first three steps."""

    def __init__(self, seed, method, most_cells=400):
        self.rng = rng = np.random.default_rng(seed)
        self.method, dims = method, 2 + seed % 2
        self.cells = rng.integers(1 + seed % 3, round(most_cells ** (1 / dims)) + 2, dims)
        self.spacing = 0.01 * 10 ** rng.uniform(0, 1, dims)
        self.theta = {"explicit": 0, "implicit": rng.choice([0.5, 0.7, 1]), "steady": 1}[method]
        self.mean = rng.choice(["harmonic", "harmonic", "arithmetic"])
        self.materials = [self.solid() | {"power": 0}]
        self.map = np.zeros(self.cells, int)
        self.regions = {}
        for number in range(1, 6):
            self.add_region(number)
        self.faces = {}
        for axis in range(dims):
            periodic = axis > 0 and rng.random() < 0.4
            for name in FACES[2 * axis : 2 * axis + 2]:
                self.faces[name] = "periodic" if periodic else self.face()
        self.faces["x_min"] = {"ambient": self.timed(0, 50), "transfer": self.timed(50, 500)}
        slowest = 1e5 / 1e2 * self.spacing.min() ** 2 / 2 / dims
        self.dt = slowest * (1 if method == "explicit" else 10 ** rng.uniform(0, 5))

    def timed(self, low, high):
        ramps = self.method != "steady" and self.rng.random() < 0.5
        return tuple(self.rng.uniform(low, high, 2)) if ramps else self.rng.uniform(low, high)

    def solid(self):
        return {
            "conductivity": self.rng.choice([1e-2, 1, 1e2]),
            "heat_capacity": self.rng.uniform(1e5, 1e6),
            "power": self.rng.uniform(-1e3, 1e4),
            "initial": self.rng.uniform(0, 100),
        }

    def air(self):
        return {"ambient": self.timed(-10, 40), "transfer": self.timed(5, 500)}

    def face(self):
        return [
            self.air(),
            {"temperature": self.timed(0, 100)},
            {"flux": self.timed(-100, 500)},
            self.rng.uniform(0, 100),
            "insulated",
        ][self.rng.integers(5)]

    def add_region(self, number):
        """Unless it would leave another without cells, or take the first cell."""
        lo = self.rng.integers(0, self.cells)
        hi = self.rng.integers(lo + 1, self.cells + 1)
        painted = self.map.copy()
        painted[tuple(map(slice, lo, hi))] = len(self.materials)
        if len(np.unique(painted)) > len(self.materials) and painted.flat[0] == 0:
            self.map = painted
            self.materials.append(self.air() if number % 3 == 0 else self.solid())
            corners = {"min": lo * self.spacing, "max": hi * self.spacing}
            self.regions[f"r{number}"] = corners | self.materials[-1]

    def write(self, folder):
        background = {key: value for key, value in self.materials[0].items() if key != "power"}
        heat = {"method": self.method, "cells": self.cells, "spacing": self.spacing} | background
        heat["face_mean"] = self.mean
        heat |= {} if self.method == "steady" else {"dt": self.dt}
        heat |= {} if self.method == "explicit" else {"tolerance": 1e-13}
        heat |= {"theta": self.theta} if self.method == "implicit" else {}
        sections = {"heat": heat, "run": {"steps": STEPS}, "output": {"snapshot_every": STEPS}}
        sections |= {f"region.{name}": dict(keys) for name, keys in self.regions.items()}
        for name, face in self.faces.items():
            if isinstance(face, dict):
                sections[f"face.{name}"] = dict(face)
            else:
                heat[f"boundary_{name}"] = face
        for name, keys in sections.items():
            for key, value in keys.items():
                if isinstance(value, tuple):
                    keys[key] = f"{name}.{key}.csv"
                    rows = f"time,{key}\n0,{value[0]}\n{3 * self.dt},{value[1]}\n"
                    (folder / keys[key]).write_text(rows)
        (folder / "random.ini").write_text(ini_of(sections))
        return "random.ini"

    def at(self, value, step):
        return np.interp(step, [0, 3], value) if isinstance(value, tuple) else value

    def surface(self, other, k, dx, step):
        """The flux into a cell at u is supply - conductance * u. Returns those two."""
        if other == "insulated":
            return 0, 0
        if not isinstance(other, dict):
            return k / dx * other, k / dx
        now = {key: self.at(value, step) for key, value in other.items()}
        if "flux" in now:
            return now["flux"], 0
        conductance = 1 / (dx / 2 / k + 1 / now.get("transfer", np.inf))
        return conductance * now.get("ambient", now.get("temperature")), conductance

    def equations(self, step):
        """Heating is b - A u. The third result has each surface's supplies and conductances."""
        count = self.map.size
        matrix, b, surfaces = np.zeros((count, count)), self.each("power", 0), {}
        solid = np.flatnonzero(self.each("conductivity", 0))
        for i, axis, side in itertools.product(solid, range(len(self.cells)), (0, 1)):
            k, dx = self.materials[self.map.flat[i]]["conductivity"], self.spacing[axis]
            there = np.array(np.unravel_index(i, self.cells))
            there[axis] += 2 * side - 1
            j = np.ravel_multi_index(there, self.cells, mode="wrap")
            name = FACES[2 * axis + side]
            other = self.faces[name]
            if other == "periodic" or 0 <= there[axis] < self.cells[axis]:
                name, other = (
                    ["", *self.regions][self.map.flat[j]],
                    self.materials[self.map.flat[j]],
                )
            if isinstance(other, dict) and "conductivity" in other:
                pair = np.array([k, other["conductivity"]])
                mean = pair.mean() if self.mean == "arithmetic" else 1 / (1 / pair).mean()
                matrix[i, i] += mean / dx**2
                matrix[i, j] -= mean / dx**2
            else:
                supply, conductance = np.divide(self.surface(other, k, dx, step), dx)
                b[i] += supply
                matrix[i, i] += conductance
                surfaces.setdefault(name, np.zeros((2, count)))[:, i] += supply, conductance
        return matrix, b, surfaces

    def each(self, key, otherwise):
        return np.array([float(one.get(key, otherwise)) for one in self.materials])[self.map.flat]

    def solve(self):
        """The last temperatures, with NaN for air, and the heat flows by name."""
        air = self.each("conductivity", 0) == 0
        inertia = self.each("heat_capacity", 0) / self.dt * (self.method != "steady")
        u, (matrix, b, surfaces) = self.each("initial", 0), self.equations(0)
        for step in range(1, STEPS + 1):
            known = inertia * u + (1 - self.theta) * (b - matrix @ u)
            matrix, b, surfaces = self.equations(step)
            u = np.linalg.solve(
                np.diag(inertia + air) + self.theta * matrix, known + self.theta * b
            )
        flows = {
            name: (supply - conductance * u).sum() * self.spacing.prod()
            for name, (supply, conductance) in surfaces.items()
        }
        return np.where(air, np.nan, u).reshape(self.cells), flows
