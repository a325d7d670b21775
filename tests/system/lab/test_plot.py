"""Pictures show the right thing in the right place."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import EXE, MPIEXEC, ROOT
from matplotlib import colormaps
from PIL import Image

from miniapp_lab.compare.comparison import comparisons
from miniapp_lab.compare.units import UNITS
from miniapp_lab.plot import fields, stage, surface
from miniapp_lab.plot.particles import ParticleView
from miniapp_lab.plot.pictures import Pictures
from miniapp_lab.read.output import Output

from .tools import execute


def pictures(folder):
    return sorted(path.name for path in Path(folder, "pictures").iterdir())


def colour_at(figure, axes, x, y):
    figure.canvas.draw()
    column, row = axes.transData.transform((x, y)).astype(int)
    return np.asarray(figure.canvas.buffer_rgba())[-1 - row, column, :3] / 255


def test_heat_gets_a_map_and_an_animation_and_loses_stale_ones(lab):
    execute(EXE, "heat.ini", "output.snapshot_every=20")
    assert "Picture: out/heat/pictures/temperature.png" in lab("plot", "out/heat")
    assert pictures("out/heat") == ["animation.gif", "series.png", "temperature.png"]
    with Image.open("out/heat/pictures/animation.gif") as animation:
        assert animation.n_frames == 3
    assert "The nearest are: 20, 0" in lab("plot", "out/heat", "--step", 19, code=2)
    last = Path("out/heat/snapshot-000000040.h5")
    last.write_bytes(last.read_bytes()[:100])
    assert "snapshot-000000040.h5 is not a sound" in lab("plot", "out/heat", code=2)

    execute(EXE, "heat.ini")
    assert "output.snapshot_every" in lab("plot", "out/heat")
    assert pictures("out/heat") == ["series.png"]


@pytest.mark.parametrize("cells", [(40, 24), (40, 24, 12), (3000, 20)])
def test_a_hot_corner_is_drawn_where_it_is(tmp_path, cells):
    """It is at high x and low y, and low z."""
    place = np.indices(cells).T / cells
    with h5py.File(tmp_path / "field.h5", "w") as file:
        file["temperature"] = 1.0 * ((place[..., 0] >= 0.5) & (place[..., 1:] <= 0.5).all(axis=-1))
        file.attrs.update(spacing=[1, 2, 3], step=0, time=0)
    scene = fields.TemperatureMap([tmp_path / "field.h5"])
    scene.show(tmp_path / "field.h5")

    hot = {0: 0.8, 1: 0.2, 2: 0.2}
    lengths = np.multiply(cells, [1, 2, 3][: len(cells)])
    for axes in scene.figure.axes[:-1]:
        right, up = ("xyz".index(label[0]) for label in (axes.get_xlabel(), axes.get_ylabel()))
        for x, y in ((0.2, 0.2), (0.2, 0.8), (0.8, 0.2), (0.8, 0.8)):
            bright = colour_at(scene.figure, axes, x * lengths[right], y * lengths[up]).mean() > 0.5
            assert bright == ((x, y) == (hot[right], hot[up]))


def test_md_of_a_run_that_was_killed(lab):
    execute(EXE, "md.ini", "output.snapshot_every=20", "output.report_every=5")
    Path("out/md/results.json").unlink()
    with open("out/md/series.csv", "a") as series:
        series.write("25,0.1")
    lab("plot", "out/md", "--no-animation", "--colour", "Speed")
    assert pictures("out/md") == ["energy.png", "particles-speed.png", "rdf.png", "series.png"]
    assert "have no pressure" in lab("plot", "out/md", "--colour", "pressure", code=2)


def test_sph_gets_particles_and_probes(lab):
    execute(MPIEXEC, "-n", 2, EXE, "sph.ini", "output.snapshot_every=20")
    Path("tank.csv").write_text("t,front_m\n0,0.75\n")
    lab("plot", "out/sph", "--reference", "tank.csv")
    particles = [f"particles-{colour}.png" for colour in ("pressure", "rank", "speed")]
    assert pictures("out/sph") == ["animation.gif", *particles, "probes.png", "series.png"]

    path = Path("out/sph/snapshot-000000000.h5")
    view = ParticleView([path], stage.sph_stage(path), "pressure", UNITS["si"])
    view.show(path)
    deep, shallow, air, wall = (
        colour_at(view.figure, view.axes, *place)
        for place in ((0.3, 0.01), (0.3, 0.24), (1, 0.1), (1, -0.05))
    )
    np.testing.assert_allclose([deep, shallow], colormaps["viridis"]([1.0, 0.0])[:, :3], atol=0.1)
    np.testing.assert_allclose([air, wall], [[1] * 3, [0.71] * 3], atol=0.01)


def test_a_fine_ball_shows_its_near_side_and_is_lit_as_a_ball():
    sites = np.mgrid[-30:31, -30:31, -30:31].reshape(3, -1).T / 30
    ball = sites[np.linalg.norm(sites, axis=1) <= 1] @ stage.Stage(0, 0, 0, 3).camera
    ball = ball[ball[:, 2].argsort()]
    chosen, light = surface.lit_surface(ball, np.array([-2, -2]), np.array([2, 2]), 0.7 / 30)
    shown = ball[chosen]
    middle = np.hypot(*shown[:, :2].T) < 0.8
    assert np.percentile(shown[middle, 2], 1) > 0.4
    normal = np.column_stack([shown[middle, :2], np.sqrt(1 - (shown[middle, :2] ** 2).sum(axis=1))])
    lambert = surface.AMBIENT + (1 - surface.AMBIENT) * (normal @ surface.LIGHT).clip(0)
    assert np.abs(light[middle] - lambert).mean() < 0.03


@pytest.mark.parametrize("most", [10**6, 10**4])
@pytest.mark.parametrize("tank", ["tank.top=open", "tank.top=closed", "tank.periodic=y"])
def test_the_tank_is_found_among_the_walls(lab, monkeypatch, most, tank):
    monkeypatch.setattr(stage, "MOST_PARTICLES", most)
    execute(EXE, ROOT / "inputs/spheric2.ini", "run.steps=0", "output.snapshot_every=1", tank)
    found = stage.sph_stage(Path("out/spheric2/snapshot-000000000.h5"))
    np.testing.assert_allclose([found.low, found.high], [[0, -0.5, 0], [3.22, 0.5, 1]], atol=1e-3)


@pytest.mark.usefixtures("lab")
@pytest.mark.parametrize(
    "keys",
    [
        ["obstacle.a.center=0.4 0.3 1", "obstacle.a.density=500", "fluid.water.max=0.8 0.6 0.2"],
        ["obstacle.a.center=0.4 0.3 0.3", "tank.periodic=x y z", "sph.gravity=0"],
    ],
)
def test_a_ball_is_in_view_and_is_not_taken_for_the_tank(keys):
    Path("a.ini").write_text(
        "[run]\nworkload = sph\nsteps = 0\n[output]\nsnapshot_every = 1\n"
        "[sph]\nspacing = 0.05\nsound_speed = 50\n[tank]\nmax = 0.8 0.6 0.6\n"
        "[fluid.water]\nmin = 0 0 0\n[obstacle.a]\nshape = sphere\nradius = 0.15\n"
    )
    execute(EXE, "a.ini", *keys)
    axes = Pictures(Output(Path("out/a")), [], ["speed"], 0).figures["particles-speed"].axes[0]
    assert axes.get_xlabel().startswith("0.8 × 0.6 × 0.6 m")
    assert axes.collections[-1].get_offsets()[:, 1].max() < axes.get_ylim()[1]


def test_a_workload_without_maps_gets_its_series(lab, monkeypatch):
    execute(EXE, ROOT / "inputs/sgemm.ini", "sgemm.size=8", "output.snapshot_every=5")
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    lab("plot", "out/sgemm", "--out=~/pictures")
    assert pictures("home") == ["series.png"]


def test_references_are_paired_by_name_or_by_hand_and_scaled(tmp_path):
    series = dict.fromkeys(["step", "time", "p1", "front"])
    path = tmp_path / "a.csv"
    path.write_text("Z,P1_Pa,T\n3,,1\n4,20,2\n")
    (named,) = comparisons([[str(path)]], [], series, ["p1", "front"])
    assert (named.column, list(named.time), list(named.values)) == ("p1", [2], [20])
    (chosen,) = comparisons([[str(path), "FRONT=z"]], ["t=0.5", "Z=1d1"], series, ["p1", "front"])
    assert (chosen.column, list(chosen.time), list(chosen.values)) == ("front", [0.5, 1], [30, 40])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Pair them"),
        (["heat=Z"], 'series.csv has no column "heat". It has: step, time, mean_temperature'),
        (["mean_temperature=Y"], 'a.csv has no column "Y"'),
        (["b.csv"], "its own --reference"),
        (["--scale", "Z=1,5"], "has a comma"),
        (["--scale", "Y=2"], "names no column"),
        (["--reference", "none.csv"], "none.csv: No such file"),
    ],
)
def test_a_bad_comparison_is_refused_before_anything_is_drawn(lab, arguments, message):
    Path("series.csv").write_text("step,time,mean_temperature\n0,0,1\n")
    Path("a.csv").write_text("T,Z\n1,2\n")
    assert message in lab("plot", ".", "--reference", "a.csv", *arguments, code=2)
    assert not Path("pictures").exists()


def test_a_part_gets_its_regions_flow_probes_and_convergence(lab):
    """The heat goes down, from a held top through a block to air."""
    keys = ["heat.cells=20 10", "heat.method=steady", "heat.boundary=insulated", "run.steps=1"]
    keys += ["region.air.min=0 0", "region.air.max=1 0.03", "region.air.ambient=0"]
    keys += ["region.air.transfer=9", "heat.conductivity=1", "face.y_max.temperature=50"]
    execute(EXE, "heat.ini", *keys, "probe.p.at=0 0.03", "output.snapshot_every=1")
    lab("plot", "out/heat")
    assert {"convergence.png", "probes.png", "temperature.png"} <= set(pictures("out/heat"))
    drawn = Pictures(Output(Path("out/heat")), [], [], 1).figures
    (probe,) = drawn["probes"].axes[0].lines
    assert (probe.axes.get_xlabel(), probe.get_linestyle()) == ("step", "None")
    drawn["convergence"].canvas.draw()
    assert "1" in [label.get_text() for label in drawn["convergence"].axes[0].get_yticklabels()]
    last = Path("out/heat/snapshot-000000001.h5")
    scene = fields.TemperatureMap([last])
    scene.show(last)
    outline, arrows = scene.overlays
    assert np.array(outline.get_segments())[..., 1] == pytest.approx(0.03)
    assert (
        np.ma.getmaskarray(scene.images[0].get_array()).sum(axis=1).tolist() == [20] * 3 + [0] * 7
    )
    shown = ~arrows.Umask
    assert (arrows.Y[shown].min(), arrows.V[shown].max()) == pytest.approx((0.035, -1))
