"""What becomes of heat's regions and time tables as they are given, and what is refused."""

import numpy as np
import pytest
import surfaces
from heat_scenes import BLOCK, mostly_long


def test_boxes_whose_faces_cut_cells_keep_their_watts(case):
    """The second takes a corner of the first, and reaches out of the grid. 8 W are the source's."""
    sections = {
        "heat": BLOCK | {"boundary": "insulated", "heat_capacity": 1, "source": 1},
        "region.a": {"min": [0.13] * 3, "max": [1.24] * 3, "power": 10},
        "region.b": {"min": [0.87] * 3, "max": [1.62, 1.62, 3], "power": 100},
        "face.x_min": {"temperature": 0},
    }
    watts = 8 + 10 * (1.11**3 - 0.37**3) + 100 * 0.75**2 * 1.13
    assert case(sections).observables["heat_flow_x_min"] == pytest.approx(-watts, rel=1e-8)


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("drawn", ["a", "b", "ab"])
def test_surfaces_keep_their_watts(case, tmp_path, dims, drawn):
    """As above, with either box as a surface. Their cells alone would be over 10% off."""
    boxes = {"a": ([0.16] * 3, [1.24] * 3, 10), "b": ([0.87] * 3, [1.64, 1.64, 3], 100)}
    sections = {
        "heat": BLOCK | {"cells": [20] * dims, "boundary": "insulated"},
        "face.x_min": {"temperature": 0},
    }
    for name, (lo, hi, power) in boxes.items():
        surfaces.write_binary(tmp_path / f"{name}.stl", surfaces.box(lo, hi))
        shape = {"stl": f"{name}.stl"} if name in drawn else {"min": lo[:dims], "max": hi[:dims]}
        sections[f"region.{name}"] = shape | {"power": power}
    watts = 10 * (1.08**dims - 0.37**dims) + 100 * 0.77**2 * 1.13 ** (dims - 2)
    assert case(sections).observables["heat_flow_x_min"] == pytest.approx(-watts, rel=1e-3)


def test_a_slanting_surface_keeps_its_watts_on_any_ranks(case, tmp_path):
    surfaces.write_binary(tmp_path / "gem.stl", surfaces.octahedron(1, 0.44))
    sections = {
        "heat": BLOCK | {"boundary": "insulated"},
        "region.gem": {"stl": "gem.stl", "power": 1000},
        "face.x_min": {"temperature": 0},
    }
    run = case(sections)
    assert run.observables["heat_flow_x_min"] == pytest.approx(-4000 / 3 * 0.44**3, rel=1e-3)
    assert case(sections, ranks=3, out="three").digest == run.digest


def test_what_rounding_would_swamp_is_refused(case):
    """Up to the limits, the answers are right."""
    wall = {
        "heat": BLOCK | {"cells": "20 20", "boundary": "insulated"},
        "region.metal": {"min": "0 0", "max": "1 2", "conductivity": 1e9},
        "face.x_min": {"temperature": 300},
        "face.x_max": {"temperature": 301},
    }
    assert case(wall).observables["heat_flow_x_min"] == pytest.approx(-2, rel=2e-3)
    said = case(wall, "region.metal.conductivity=1e12", out="contrast", code=2).message
    assert "conductivity = 1e12 is too far from another solid's, 1:" in said

    insulated = {
        "run": {"steps": 2},
        "heat": wall["heat"] | {"method": "implicit", "heat_capacity": 1, "initial": 300},
        "region.hot": {"min": "0 0", "max": "1 1", "initial": 400},
    }
    run = case(insulated, heat_dt=2e11, out="long")
    assert run.observables["mean_temperature"] == pytest.approx(325, abs=0.1)
    assert "Set dt below 2.5e+11" in case(insulated, heat_dt=1e14, out="endless", code=2).message


def test_weak_scaling_repeats_the_regions(case):
    """Between periodic faces, so each copy has the temperatures of the one."""
    sections = {
        "heat": BLOCK | {"boundary": "periodic"},
        "region.chip": {"min": "0.2 0.3 0.4", "max": "0.9 3 1", "power": 10, "conductivity": 7},
        "region.air": {"min": "1.5 0 1", "max": "2 1 2", "ambient": 20, "transfer": 5},
    }
    one = case(sections, out="one")
    four = case(sections, ranks=4, run_scaling="weak", parallel_decomposition="2 2 1")
    assert four.field() == pytest.approx(np.tile(one.field(), (2, 2, 1)), rel=1e-8)


@pytest.mark.parametrize(
    ("second", "refused"),
    [
        ("1.03 0 0 / 2 2 2 / 50", "in x from 1 to 1.03"),  # a gap
        ("0 0 0 / 1 1.94 2 / 7", "in y from 1.94 to 2"),  # a coat, at a face of the grid
        ("1.001 0 0 / 2 2 2 / 50", None),  # rounded figures
        ("1.03 0 0 / 2 2 2 / 1", None),  # as the background
        ("0.97 0 0 / 2 2 2 / 7", None),  # an overlap
    ],
)
def test_a_layer_that_boxes_leave_is_not_lost(case, second, refused):
    sections = {
        "heat": BLOCK,
        "region.a": {"min": "0 0 0", "max": "1 2 2", "conductivity": 50},
        "region.b": dict(zip(["min", "max", "conductivity"], second.split(" / "), strict=True)),
    }
    if refused:
        assert f"thinner than a cell: {refused}" in case(sections, code=2).message
    else:
        assert "thinner" not in case(sections).stderr


def test_a_coat_that_the_cells_round_gets_a_warning(case):
    heat = {**BLOCK, "cells": "100 2 2", "spacing": 0.1}
    core = {"min": "0.14 0 0", "max": "10 0.2 0.2", "conductivity": 50}
    said = case({"heat": heat, "region.core": core}).stderr
    assert (
        "[region.core] leaves a layer that is 0.14 thick in x, and its cells make that 0.1." in said
    )


def test_a_surface_takes_the_cells_whose_centres_it_holds(case, tmp_path):
    surfaces.write_binary(tmp_path / "gem.stl", surfaces.octahedron(0, 820))
    gem = {"stl": "gem.stl", "scale": 0.001, "offset": "1 1 0.5", "power": 1}
    run = case({"heat": BLOCK, "region.gem": gem}, ranks=2)
    x, y, z = (np.indices((20, 20, 20)) + 0.5) / 10
    assert np.array_equal(
        run.snapshot()["material"].T, abs(x - 1) + abs(y - 1) + abs(z - 0.5) < 0.82
    )


def test_the_walls_of_a_surface_are_measured(case, tmp_path):
    def run(*parts, **keys):
        surfaces.write_binary(tmp_path / "part.stl", np.concatenate(parts))
        return case({"heat": BLOCK, "region.part": {"stl": "part.stl"}}, **keys)

    block = surfaces.outward(surfaces.box([0.2, 0.2, 0.2], [1.8, 1.8, 0.8]))
    fin = surfaces.outward(surfaces.box([0.96, 0.2, 0.8], [1.02, 1.8, 1.8]))
    wire = surfaces.outward(surfaces.box([0.98, 0.98, 0.8], [1.02, 1.02, 1.8]))
    ball = surfaces.outward(surfaces.ball(1, 0.87))
    assert "thinner" not in run(ball, out="ball").stderr
    for name, part in {"fin": fin, "wire": wire}.items():
        told = run(block, part, out=name, ranks=2).stderr
        assert "a part of [region.part] is thinner than a cell, as at x = " in told
    hollow = surfaces.inward(surfaces.ball(1, 0.83))
    assert "is mostly thinner than a cell" in run(ball, hollow, code=2).message


def maze(folder, seed, power):
    """Voids at random, and which cells no path joins to x_min, the only way out for heat."""
    rng = np.random.default_rng(seed)
    cells = [23, 19] if seed % 2 == 0 else [9, 8, 7]
    dims, periodic = len(cells), seed % 4 < 2
    heat = {"method": "steady", "cells": cells, "spacing": 1, "conductivity": 1}
    heat |= {f"boundary_y_{end}": "periodic" for end in ("min", "max") if periodic}
    sections = {"heat": heat | {"boundary": "insulated"}, "face.x_min": {"temperature": 5}}
    solid = rng.random(cells) < (0.62 if dims == 2 else 0.4)
    corners = [np.append(cell, 0)[:3] for cell in np.argwhere(~solid)]
    cubes = [surfaces.box(corner + 0.004, corner + 0.996) for corner in corners]
    surfaces.write_binary(folder / "voids.stl", np.concatenate(cubes))
    sections["region.voids"] = {"stl": "voids.stl", "ambient": 0, "transfer": 0}
    joined = solid & (np.indices(cells)[0] == 0)
    for _ in range(solid.size):
        for axis, shift in np.ndindex(dims, 2):
            moved = np.roll(joined, 2 * shift - 1, axis)
            np.moveaxis(moved, axis, 0)[shift - 1] &= periodic and axis == 1
            joined |= moved & solid
    cut_off = solid & ~joined
    heated = np.argwhere(cut_off if power == "cut off" else joined)[-1]
    sections["region.heater"] = {"min": heated, "max": heated + 1, "power": 1}
    return sections, cut_off, heated


@pytest.mark.parametrize("seed", mostly_long(range(12), [0]))
def test_solids_that_voids_cut_off_are_refused_if_heated_and_else_left_out(case, tmp_path, seed):
    sections, _, heated = maze(tmp_path, seed, "cut off")
    run = case(sections, ranks=2 + seed % 7, code=2)
    assert f"the solid at x = {heated[0] + 0.5}, y = {heated[1] + 0.5}" in run.message
    assert not run.folder.exists()

    sections, cut_off, _ = maze(tmp_path, seed, "joined")
    one, many = (case(sections, ranks=ranks, out=f"on{ranks}") for ranks in (1, 2 + seed % 7))
    assert f"voids cut off {cut_off.sum()} cell" in many.stderr
    assert (many.digest, many.observables) == (one.digest, one.observables)
    assert many.observables["min_temperature"] > 5 - 1e-8
    assert many.observables["heat_flow_x_min"] == pytest.approx(-1)


BOX = "region.a.min=0x0x0 region.a.max=1x1x1"
AIR = "region.a.ambient=20 region.a.transfer=5"
REFUSALS = {
    "heat.boundary=insulated face.x_min.flux=5": "heat has no way to leave",
    "region.a.min=3x0x0 region.a.max=4x1x1": "[region.a] is outside the domain: in x",
    "region.a.min=0x0x0.52 region.a.max=1x1x0.58": "is thinner than a cell: 0.06 in z",
    f"{BOX} {AIR} region.a.power=1": "power = 1 is for a solid",
    f"{BOX} {AIR} probe.p.at=0.5x0.5x0.5": "is in air",
    "face.x_min.flux=1 face.x_min.temperature=2": "has more than one condition",
    "heat.diffusivity=1": "diffusivity = 1 would have no effect",
    "face.left.flux=1": "is not a face of a 3-D grid",
    "face.x_min.ambient=1": "Convection needs both",
    "face.x_min.flux=1 heat.boundary_x_min=3": "the face has a section of its own",
    "face.x_min.flux=1 heat.boundary=periodic": "leaves only one x face periodic",
    "face.x_min.temperature=20C": "is not a number, and there is no file",
    "face.x_min.temperature=20,5": "has a comma",
    "face.x_min.temperature=given.ini": "a steady state has no time",
    "region.a.min=0x0 region.a.max=1x1": "Give 3 numbers",
    "region.a.min=0x0x0": "is neither a box nor a surface",
    f"{BOX} region.b.min=0x0x0 region.b.max=2x2x2": "[region.a] has no cells",
    f"region.a.min=0x0x0 region.a.max=2x2x2 {AIR}": "leaves nothing but air",
    "region.a.min=1x0x0 region.a.max=1.1x2x2 region.a.ambient=0 region.a.transfer=0"
    " heat.boundary=insulated face.x_min.temperature=0 face.x_max.flux=1": "voids cut it off",
    "probe.p.at=1x1x2.1": "is outside the domain",
    "probe.iterations.at=1x1x1": "has the name of another column",
    "heat.dt=1": "a steady state has no time",
    "heat.theta=0.5": "it is for method = implicit",
    "heat.method=implicit heat.dt=1": "heat_capacity is missing",
    "heat.method=implicit heat.heat_capacity=1": "needs a time step",
    "heat.precision=single": "Use double",
    f"heat.method=explicit heat.heat_capacity=1 heat.dt=1e-3 {BOX} region.a.conductivity=2": (
        "is unstable"
    ),
}


@pytest.mark.parametrize("keys", mostly_long(REFUSALS, list(REFUSALS)[:7]))
def test_bad_input_gets_one_message_and_writes_nothing(case, keys):
    run = case({"heat": BLOCK}, *keys.split(), code=2)
    assert REFUSALS[keys] in run.message
    assert not run.folder.exists()


TABLES = {
    "time,flux\n0,1\n2,1\n1,1\n": "flux.csv:4: time = 1 is not later than the row before",
    "time,flux\n#0,2\n0,1\n#N/A,5\n8,1\n": "flux.csv:4: the time is a spreadsheet's error, #N/A.",
    "0,1\n1,2\n": 'flux.csv:1: the first column is headed "0"',
    "time;flux\n0;1\n": "not separated by commas",
    "time,flux\n0,1,5\n": "flux.csv:2: this row has 3 values",
    "time,a,b\n0,1,2\n": "Give exactly one",
    "time,flux\n": "no rows",
}
BAR = {
    "heat": {"cells": "4 1", "spacing": 1, "conductivity": 1, "heat_capacity": 1, "dt": 1},
    "face.x_min": {"flux": "flux.csv"},
}
BAR_KEYS = ["heat.method=implicit", "heat.theta=0.5", "heat.boundary=insulated", "run.steps=5"]


@pytest.mark.parametrize("text", mostly_long(TABLES, list(TABLES)[:2]))
def test_a_bad_time_table_is_refused_with_its_line(case, tmp_path, text):
    (tmp_path / "flux.csv").write_text(text)
    assert TABLES[text] in case(BAR, *BAR_KEYS, code=2).message


def test_a_spreadsheets_table_is_interpolated_and_held_at_both_ends(case, tmp_path):
    (tmp_path / "flux.csv").write_bytes(b'\xef\xbb\xbf"Time", "q, in",\r\n1, 2,\r\n,,\r\n3,"6"\r\n')
    run = case(BAR, *BAR_KEYS, output_report_every=1)
    assert run.column("heat_flow_x_min") == pytest.approx([2, 2, 4, 6, 6, 6])
    assert run.observables["mean_temperature"] == pytest.approx(22 / 4)


PLATE = {"method": "implicit", "cells": "2 1", "spacing": 0.01, "conductivity": 1e4}
PLATE |= {"heat_capacity": 1e6, "initial": 300, "boundary": "insulated"}
PULSE = "time,value\n2,{0}\n2.001,{1}\n3,{1}\n3.001,{0}\n"


@pytest.mark.parametrize(
    ("face", "table", "keys", "rise"),
    [
        ({"flux": "t.csv"}, PULSE.format(0, 1e6), [], 50),
        ({"flux": "t.csv"}, PULSE.format(0, 1e6), ["heat.theta=0.5", "run.end_time=250"], 50),
        ({"flux": "t.csv"}, "time,flux\n0,1e6\n1,0\n", [], 25),
        (
            {"flux": "t.csv"},
            "time,flux\n0,1e6\n1,0\n",
            ["heat.method=explicit", "heat.conductivity=0.1"],
            25,
        ),
        ({"ambient": 400, "transfer": "t.csv"}, PULSE.format(0, 2e3), [], 100 * -np.expm1(-0.1)),
        ({"ambient": "t.csv", "transfer": 20}, PULSE.format(300, 400), [], 0.1 * np.exp(-0.1275)),
    ],
)
def test_the_default_step_follows_a_pulse(case, tmp_path, face, table, keys, rise):
    """A plate of 2e4 J/(m^2 K), which is as good as evenly warm."""
    (tmp_path / "t.csv").write_text(table)
    run = case({"run": {"end_time": 130}, "heat": PLATE, "face.x_min": face}, *keys)
    assert run.observables["mean_temperature"] - 300 == pytest.approx(rise, rel=0.02)
    assert "warning" not in run.stderr


def test_a_step_is_warned_of_only_where_it_misses_a_table(case, tmp_path):
    (tmp_path / "t.csv").write_text(PULSE.format(0, 1e6))
    plate = {"heat": PLATE, "face.x_min": {"flux": "t.csv"}, "checkpoint": {"every": 999}}
    said = case(plate, heat_dt=5, run_end_time=100, out="coarse").stderr
    assert "t.csv: what they apply is off by 100% of what it holds" in said
    assert case(plate, run_end_time=2, out="before").results["step"] == 100

    assert "too long" not in case(plate, heat_dt=0.005, run_end_time=4).stderr
    after = case(plate, "--restart", "auto", heat_dt=6, run_end_time=100)
    assert "too long" not in after.stderr


def test_a_surface_in_millimetres_is_warned_of(case, tmp_path):
    surfaces.write_binary(tmp_path / "a.stl", surfaces.box([0, 0, 0], [1000, 1000, 1000]))
    part = {"heat": BLOCK, "region.a": {"stl": "a.stl"}}
    assert "[region.a] is 500 times as large as the domain" in case(part, "--dry-run").stderr
    assert not case(part, "--dry-run", "region.a.scale=0.001").stderr


def test_keys_without_effect_are_warned_of(case):
    keys = ["run.seed=5", "heat.mode=2", "heat.dataset=u", *BOX.split(), "region.a.initial=80"]
    said = case({"heat": BLOCK}, "--dry-run", *keys).stderr
    for key in ["[run] seed", "[heat] mode", "[heat] dataset", "[region.a] initial"]:
        assert f"{key} has no effect" in said
    for used in [("heat.initial=random", "run.seed=5"), ("heat.initial=sine", "heat.mode=2")]:
        assert not case({"heat": BLOCK}, "--dry-run", *used).stderr


def test_a_face_that_only_air_touches_is_warned_of(case):
    air = {"min": "1 0 0", "max": "2 2 2", "ambient": 20, "transfer": 5}
    faces = {"face.x_min": {"flux": 1}, "face.x_max": {"flux": 1}}
    said = case({"heat": BLOCK, "region.air": air} | faces, ranks=2).stderr
    assert said.count("has no effect") == said.count("[face.x_max] has no effect") == 1
