"""Closed surfaces, as arrays [triangle, corner, axis], and STL files of them."""

import itertools

import numpy as np


def box(lo, hi):
    square = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]])
    unit = [np.insert(square, axis, side, axis=2) for axis in range(3) for side in (0, 1)]
    return np.where(np.concatenate(unit), hi, lo)


def octahedron(centre, radius):
    return centre + radius * np.array([np.diag(s) for s in itertools.product((-1, 1), repeat=3)])


def outward(convex):
    """The triangles of box() and octahedron() go round either way, as careless programs' do."""
    to = convex - convex.mean(axis=(0, 1))
    return np.where(np.linalg.det(to)[:, None, None] > 0, convex, convex[:, ::-1])


def inward(convex):
    return outward(convex)[:, ::-1]


def ball(centre, radius, halvings=3):
    triangles = octahedron(0, 1.0)
    for _ in range(halvings):
        middles = triangles + np.roll(triangles, -1, axis=1)
        points = np.hstack([triangles, middles / np.linalg.norm(middles, axis=2, keepdims=True)])
        triangles = points[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]]].reshape(-1, 3, 3)
    return centre + radius * outward(triangles)


def write_ascii(path, triangles, style="e"):
    lines = ["solid a part"]
    for triangle in triangles:
        corners = [f"      vertex {x:{style}} {y:{style}} {z:{style}}" for x, y, z in triangle]
        lines += ["  facet normal 0 0 0", "    outer loop", *corners, "    endloop", "  endfacet"]
    path.write_text("\n".join([*lines, "endsolid a part", ""]))
    return path


def write_binary(path, triangles):
    """Its header begins as a text file does, which many programs' do."""
    records = np.zeros(len(triangles), "(3,)<f4,(3,3)<f4,<u2")
    records["f1"] = triangles
    path.write_bytes(b"solid".ljust(80) + len(records).to_bytes(4, "little") + records.tobytes())
    return path
