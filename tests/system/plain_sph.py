"""The equations of docs/sph.md in NumPy, over all pairs, with no lists and no tricks."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Fluid:
    dims: int
    spacing: float
    h: float
    sound: float
    gravity: np.ndarray
    alpha: float
    delta: float
    viscosity: float = 0
    no_slip: bool = False
    rest: float = 1000
    bulk: float = 0.5

    def kernel(self, apart):
        """W and its gradient."""
        q = np.minimum(np.linalg.norm(apart, axis=-1) / self.h, 2)
        peak = 7 / (4 * np.pi * self.h**2) if self.dims == 2 else 21 / (16 * np.pi * self.h**3)
        gradient = (-5 * peak / self.h**2 * (1 - q / 2) ** 3)[..., None] * apart
        return peak * (1 - q / 2) ** 4 * (2 * q + 1), gradient

    def pressure(self, density):
        return self.rest * self.sound**2 / 7 * ((density / self.rest) ** 7 - 1)

    def walls(self, at, x, v, density):
        """Their density and velocity, under a free surface."""
        apart = at[:, None] - x
        w = self.kernel(apart)[0]
        w /= np.maximum(w.sum(axis=1, keepdims=True), 1e-300)
        carried = (w * (self.pressure(density) + density * (apart @ self.gravity))).sum(axis=1)
        ratio = (1 + 7 * np.maximum(carried, 0) / (self.rest * self.sound**2)) ** (1 / 7)
        return self.rest * ratio, -(w @ v) * self.no_slip

    def rates(self, walls, x, v, density):
        """Of the velocity and of the density."""
        wall_density, wall_v = self.walls(walls, x, v, density)
        fluid = np.arange(len(x) + len(walls)) < len(x)
        own, other = density[:, None], np.concatenate([density, wall_density])
        apart = x[:, None] - np.concatenate([x, walls])
        relative = v[:, None] - np.concatenate([v, wall_v])
        gradient = self.kernel(apart)[1]
        r2 = (apart**2).sum(axis=-1)
        slope = (gradient * apart).sum(axis=-1) / np.maximum(r2, 1e-300)
        mass = self.rest * self.spacing**self.dims

        moving = np.where(fluid[:, None], relative, v[:, None])
        uneven = own - other - self.rest * (apart @ self.gravity) / self.sound**2
        diffusion = 2 * self.delta * self.h * self.sound * uneven * slope * fluid
        change = mass / other * (own * (moving * gradient).sum(axis=-1) + diffusion)

        by_mean = mass * (fluid | self.no_slip) * 2 / (own + other)
        closing = np.minimum((relative * apart).sum(axis=-1), 0) / (r2 + 0.01 * self.h**2)
        push = self.alpha * self.sound * self.h * closing * by_mean
        push -= mass * (self.pressure(own) + self.pressure(other)) / (own * other)
        friction = (2 * self.viscosity * by_mean * slope)[..., None] * relative
        return (push[..., None] * gradient + friction).sum(axis=1) + self.gravity, change.sum(
            axis=1
        )

    def lead(self, change):
        """What the bulk viscosity adds to the density."""
        return self.bulk * self.h / self.sound * change

    def verlet(self, walls, x, v, density, steps):
        """Velocity Verlet. Rates are taken at predicted values, which is what comes back."""
        a, change = self.rates(walls, x, v, density)
        for dt in steps:
            x = x + dt * v + dt**2 / 2 * a
            predicted = v + dt * a, density + dt * change + self.lead(change)
            next_a, next_change = self.rates(walls, x, *predicted)
            v, density = v + dt / 2 * (a + next_a), density + dt / 2 * (change + next_change)
            a, change = next_a, next_change
        return x, *predicted

    def symplectic(self, walls, x, v, density, steps):
        change = 0
        for dt in steps:
            a, change = self.rates(walls, x, v, density + self.lead(change))
            halfway = density + dt / 2 * change + self.lead(change)
            a, change = self.rates(walls, x + dt / 2 * v, v + dt / 2 * a, halfway)
            x, v, density = x + dt * v + dt**2 / 2 * a, v + dt * a, density + dt * change
        return x, v, density + self.lead(change)
