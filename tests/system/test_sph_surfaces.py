"""STL files as CAD programs write them: thin parts, several solids, and rounded corners."""

import itertools
import os

import numpy as np
import pytest
from surfaces import ball, box, inward, outward, write_ascii, write_binary

FULL = ["tank.max=1 1", "fluid.water.max=1 1"]
FULL_3D = ["tank.max=0.8 0.8 0.8", "fluid.water.max=0.8 0.8 0.8"]


@pytest.fixture
def solid(sph, tmp_path):
    """Which sites of a tank that is full of water a surface takes, indexed [x, y] or [x, y, z]."""

    def sites(*parts, tank=FULL, more=()):
        write_binary(tmp_path / "a.stl", np.concatenate(parts))
        run = sph(*tank, *more, "obstacle.a.stl=a.stl", output_snapshot_every=1)
        snapshot, shape = run.snapshot(), run.results["size"]
        water = snapshot["position"][snapshot["kind"] == 0, : len(shape)]
        taken = np.ones(shape, bool)
        taken[tuple((water / 0.05).astype(int).T)] = False
        return taken

    return sites


def square(left, bottom, right, top, depth=1):
    """Its corners are in spacings."""
    return box((left / 20, bottom / 20, -depth), (right / 20, top / 20, depth))


def centres(shape):
    return (np.moveaxis(np.indices(shape), 0, -1) + 0.5) * 0.05


def reached(open_sites, start):
    """By steps along the axes."""
    found = start & open_sites
    for _ in range(sum(found.shape)):
        wider = np.pad(found, 1)
        inner = (slice(1, -1),) * found.ndim
        for axis in range(found.ndim):
            found = found | (np.roll(wider, 1, axis) | np.roll(wider, -1, axis))[inner] & open_sites
    return found


def one_flipped(convex):
    triangles = outward(convex)
    triangles[3] = triangles[3, ::-1].copy()
    return triangles


def careless(convex):
    return convex


@pytest.mark.parametrize(
    ("first", "second"),
    [(outward, outward), (outward, inward), (inward, inward), (careless, careless)],
)
def test_solids_that_overlap_are_one(solid, first, second):
    """They overlap at a corner or along an edge, share a face or only an edge, or are the same."""
    pairs = [((1, 1, 6, 6), (4, 3, 9, 8)), ((11, 1, 18, 3), (11, 1, 13, 8))]
    pairs += [((1, 11, 4, 14), (4, 11, 8, 14)), ((2, 15, 4, 17), (4, 17, 7, 19))]
    pairs += [((12, 12, 15, 15),) * 2] if first is second is not careless else []
    wanted = np.zeros((20, 20), bool)
    for left, bottom, right, top in np.concatenate(pairs):
        wanted[left:right, bottom:top] = True
    parts = [
        turn(square(*at)) for pair in pairs for turn, at in zip((first, second), pair, strict=True)
    ]
    assert np.array_equal(solid(*parts), wanted)


@pytest.mark.parametrize(
    ("turns", "sites"),
    [
        ((outward, inward), 256 - 100),
        ((inward, outward), 256 - 100),
        ((careless, careless), 256 - 100),
        ((one_flipped, inward), 256 - 100),
        ((outward, outward), 256),
        ((outward, one_flipped), 256),
        ((outward, inward, outward), 256 - 100 + 16),
        ((careless, careless, careless), 256 - 100 + 16),
    ],
)
def test_a_shell_inside_another_is_a_cavity_unless_it_faces_the_same_way(solid, turns, sites):
    nest = [square(2, 2, 18, 18, 3), square(5, 5, 15, 15, 2), square(8, 8, 12, 12, 1)]
    assert (
        solid(*[turn(part) for turn, part in zip(turns, nest, strict=False)][::-1]).sum() == sites
    )


@pytest.mark.parametrize("seed", range(3))
def test_many_turned_boxes_take_their_union(solid, seed):
    random = np.random.default_rng(seed)
    x, parts, wanted, near = centres((16, 16, 16)), [], False, False
    for _ in range(5):
        middle, half = random.uniform(0.25, 0.55, 3), random.uniform(0.06, 0.16, 3)
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        parts.append(outward(middle + box(-half, half) @ turn))
        wanted |= np.all(np.abs((x - middle) @ turn.T) < half, axis=-1)
        near |= np.all(np.abs((x - middle) @ turn.T) < half + 0.05, axis=-1)
    taken = solid(*parts, tank=FULL_3D)
    assert np.all((wanted <= taken) & (taken <= near))
    assert taken.sum() <= 1.05 * wanted.sum()  # where edges cross, leaks and seams are plugged


@pytest.mark.parametrize("seed", range(4))
def test_the_corners_of_a_thick_box_are_no_thin_walls(solid, seed):
    random, dims = np.random.default_rng(seed), 2 + seed % 2
    turn = np.eye(3)
    turn[:dims, :dims] = np.linalg.qr(random.normal(size=(dims, dims)))[0]
    middle, half = random.uniform(0.35, 0.45, 3), random.uniform(0.08, 0.22, 3)
    taken = solid(middle + box(-half, half) @ turn, tank=FULL if dims == 2 else FULL_3D)
    x = (centres(taken.shape) - middle[:dims]) @ turn[:dims, :dims].T
    assert np.array_equal(taken, np.all(np.abs(x) < half[:dims], axis=-1))


@pytest.mark.parametrize("seed", range(6))
def test_a_thin_wall_at_any_slant_parts_the_sites(solid, seed):
    random, dims = np.random.default_rng(seed), 2 + seed % 2
    turn = np.eye(3)
    turn[:dims, :dims] = np.linalg.qr(random.normal(size=(dims, dims)))[0]
    middle, half = np.append(random.uniform(0.35, 0.45, 2), 0.4), random.uniform(0.0005, 0.015)
    wall = middle + box((-half, -3, -3), (half, 3, 3)) @ turn
    taken = solid(wall, tank=FULL if dims == 2 else FULL_3D)
    side = (centres(taken.shape) - middle[:dims]) @ turn[0, :dims]
    assert not np.any(reached(~taken, side < 0) & (side > 0))
    for axes in itertools.combinations(range(dims), 2):
        low, high = (np.moveaxis(~taken & part, axes, (0, 1)) for part in (side < 0, side > 0))
        for a, b in (low, high), (high, low), (low[::-1], high[::-1]), (high[::-1], low[::-1]):
            assert not np.any(a[1:, 1:] & b[:-1, :-1]), "a diagonal step leads through"
    assert np.abs(side[taken]).max() < 0.05 * np.sqrt(2)


@pytest.mark.parametrize("skin", ["round", "square"])
def test_a_thin_skin_is_tight(solid, skin):
    middle = np.array([0.41, 0.39, 0.4])
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    unit = ball(0, 1) if skin == "round" else outward(box((-0.7,) * 3, (0.7,) * 3) @ turn)
    taken = solid(middle + 0.3 * unit, middle + 0.298 * unit[:, ::-1], tank=FULL_3D)
    away = np.linalg.norm(centres(taken.shape) - middle, axis=-1)
    assert not np.any(reached(~taken, away < 0.1) & (away > 0.4))
    assert not np.any(taken & (away < 0.15))


@pytest.mark.parametrize("face", [10.1, 10.3, 10.5, 10.6, 10.9])
@pytest.mark.parametrize("lying", [False, True])
def test_a_thin_plate_is_one_site_thick_up_to_its_rim(solid, face, lying):
    """At 10.5, its face goes through the centres of sites."""
    plate = square(3, face, 15, face + 0.15) if lying else square(face, 3, face + 0.15, 15)
    taken = solid(plate)
    wanted = np.zeros((20, 20), bool)
    wanted[10, 3:15] = True
    assert np.array_equal(taken.T if lying else taken, wanted)


@pytest.mark.parametrize("shape", ["surface", "box"])
def test_a_thin_wall_holds_water(sph, tmp_path, shape):
    wall, foot = box((0.402, 0, -1), (0.408, 0.4, 1)), box((0.402, 0, -1), (0.52, 0.04, 1))
    write_ascii(tmp_path / "a.stl", np.concatenate([outward(wall), outward(foot)]))
    keys = ["stl=a.stl"] if shape == "surface" else ["min=0.402 0", "max=0.408 0.4"]
    keys = [f"obstacle.a.{key}" for key in keys] + ["tank.max=1 0.4", "fluid.water.max=0.4 0.2"]
    run = sph(*keys, "probe.front.kind=front", sph_spacing=0.02, run_steps=1500)
    assert run.results["time"] > 0.3
    assert run.column("front") == pytest.approx(0.4, abs=0.01)


def test_a_slanted_thin_wall_stops_a_dam_break(sph, tmp_path):
    middle, across = np.array([0.803, 0.2, 0]), np.array([1, 0.4, 0]) / np.hypot(1, 0.4)
    turn = np.array([across, (-across[1], across[0], 0), (0, 0, 1)])
    write_binary(tmp_path / "a.stl", middle + box((-0.0015, -3, -3), (0.0015, 3, 3)) @ turn)
    keys = ["tank.max=1.4 0.6", "tank.top=closed", "fluid.water.max=0.35 0.5", "sph.spacing=0.02"]
    keys += ["obstacle.a.stl=a.stl", "run.end_time=0.8", "output.snapshot_every=1000000"]
    snapshot = sph(*keys, run_steps=10**6).snapshot()
    assert -0.05 < ((snapshot["position"][snapshot["kind"] == 0] - middle) @ across).max() < 0


@pytest.mark.parametrize(("style", "size"), [(".6e", 1), (".5e", 1), (".6g", 1000), (".6f", 0.01)])
def test_corners_that_differ_in_the_last_digit_are_one(sph, tmp_path, style, size):
    exact = ball(np.array([0.4, 0.4, 0]), 0.3) * size
    last_digit = {".6e": 1e-7, ".5e": 1e-6, ".6g": 1e-3, ".6f": 1e-6}[style]
    rounded = exact + np.random.default_rng(0).uniform(-0.5, 0.5, exact.shape) * last_digit
    keys = [*FULL, "obstacle.a.stl=a.stl", f"obstacle.a.scale={1 / size}"]
    write_ascii(tmp_path / "a.stl", rounded, style)
    inside = np.linalg.norm(centres((20, 20)) - 0.4, axis=-1) < 0.3
    assert sph(*keys).observables["fluid_particles"] == 400 - inside.sum()
    write_ascii(tmp_path / "a.stl", rounded[1:], style)
    assert "not closed" in sph(*keys, code=2).message


def test_a_hole_far_from_the_origin_stays_a_hole(sph, tmp_path):
    write_binary(tmp_path / "a.stl", square(4, 4, 8, 8)[1:] + (1e5, 0, 0))
    assert "not closed" in sph("obstacle.a.stl=a.stl", "obstacle.a.offset=-1e5 0", code=2).message


@pytest.mark.parametrize("tail", [b"\n", b"\r\n", b"endsolid a\n", bytes(340), b"\x1a" * 84])
def test_padding_after_a_binary_surface_is_no_part_of_it(sph, tmp_path, tail):
    path = write_binary(tmp_path / "a.stl", square(4, 4, 8, 9))
    path.write_bytes(path.read_bytes() + tail)
    assert sph(*FULL, "obstacle.a.stl=a.stl").observables["fluid_particles"] == 400 - 20


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("solid a part", "solid"),
        lambda text: text.replace("part\n", "pi\xe8ce #1\n  color 0.8 0.8 0.8\n", 1),
        lambda text: text.replace("normal 0 0 0", "normal -1.#IND00 nan nan"),
        lambda text: text.replace(" normal 0 0 0", ""),
        lambda text: text.replace("\n    ", " "),
        lambda text: text.replace("e-0", "E-00").replace("vertex 2", "vertex +2"),
        lambda text: text.replace("endfacet\n ", "endfacet\nendsolid\nsolid face\n"),
    ],
    ids=["nameless", "colour", "nan", "no-normal", "long-lines", "exponents", "solid-per-face"],
)
def test_the_spellings_of_a_text_surface(sph, tmp_path, respell):
    path = write_ascii(tmp_path / "a.stl", square(4, 4, 8, 9))
    path.write_text(respell(path.read_text()), encoding="latin-1")
    assert sph(*FULL, "obstacle.a.stl=a.stl").observables["fluid_particles"] == 400 - 20


@pytest.mark.parametrize(("size", "says"), [(3 << 30, "limit"), (1 << 30, "counts 0 triangles")])
def test_a_vast_file_is_refused_unread(sph, tmp_path, size, says):
    (tmp_path / "a.stl").touch()
    os.truncate(tmp_path / "a.stl", size)
    assert says in sph("obstacle.a.stl=a.stl", code=2).message


def test_a_surface_comes_back_in_through_periodic_sides(solid):
    more = ["tank.periodic=x y"]
    parts = [ball(np.array([0.41, 0.39, 0.3]), 0.2), box((0.26, 0.2, 0.6), (0.27, 0.6, 0.75))]
    in_the_middle = solid(*parts, tank=FULL_3D, more=more)
    across = solid(*parts, tank=FULL_3D, more=[*more, "obstacle.a.offset=-0.3 0.4 0"])
    assert np.array_equal(across, np.roll(in_the_middle, (-6, 8), (0, 1)))
