"""SPH's geometry: what the sections and STL files make, and what is refused."""

import numpy as np
import pytest
from surfaces import box, octahedron, write_ascii, write_binary

IN_3D = ["tank.max=1 0.5 0.6", "fluid.water.max=1 0.5 0.6"]
BLOCK = box((1, 0, -1), (1.3, 0.2, 1))


def test_a_surface_fills_as_the_box_that_it_bounds(sph, tmp_path):
    wanted = sph("obstacle.a.min=1 0", "obstacle.a.max=1.3 0.2")
    assert wanted.observables["particles"] == sph().observables["particles"] + 24
    text = write_ascii(tmp_path / "a.stl", BLOCK).read_text()
    odd = "\ufeff" + text.upper().replace("\n", " ; a note\r\n\r\n").replace("  ", "\t").strip()
    (tmp_path / "pièce 1.stl").write_bytes(odd.encode())
    write_binary(tmp_path / "mm.stl", 1000 * (BLOCK - (1, 0, 0)))
    for keys in ["stl=a.stl"], ["stl=pièce 1.stl"], ["stl=mm.stl", "scale=0.001", "offset=1 0"]:
        assert sph(*(f"obstacle.a.{key}" for key in keys)).digest == wanted.digest


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_the_sites_inside_a_surface_become_wall(sph, tmp_path, seed):
    """With no seed, rows of sites run exactly through edges and corners."""
    centre, turn = np.array([0.475, 0.275, 0.275]), np.eye(3)
    if seed:
        random = np.random.default_rng(seed)
        centre += random.uniform(-0.02, 0.02, 3)
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    write_binary(tmp_path / "a.stl", centre + octahedron(0, 0.21) @ turn)
    snapshot = sph(*IN_3D, "obstacle.a.stl=a.stl", output_snapshot_every=1).snapshot()
    x = snapshot["position"]
    in_tank = np.all((x > 0) & (x < (1, 0.5, 0.6)), axis=1)
    inside = np.abs((x[in_tank] - centre) @ turn.T).sum(axis=1) < 0.21
    assert in_tank.sum() == 20 * 10 * 12
    assert np.array_equal(snapshot["kind"][in_tank] == 1, inside)


@pytest.mark.parametrize(
    ("write", "spoil", "says"),
    [
        (write_ascii, lambda data: data[: data.rindex(b"  facet")] + b"endsolid\n", "not closed"),
        (write_ascii, lambda data: data[: data.rindex(b"    endloop")], "endloop"),
        (write_ascii, lambda data: data.replace(b"1.0", b"1,0", 1), "a.stl:4: "),
        (write_ascii, lambda data: data.replace(b"1.000000e+00", b"nan", 1), "a.stl:4: "),
        (write_ascii, lambda data: b"solid\nendsolid\n", "no triangles"),
        (write_binary, lambda data: data + data[-50:], "counts 12 triangles"),
        (write_binary, lambda data: data[:-1], "counts 12 triangles"),
        (write_binary, lambda data: data[:-9], "counts 12 triangles"),
        (write_binary, lambda data: data[:80] + b"\0\0\0\2" + data[84:], "counts 33554432"),
        (write_binary, lambda data: data[:96] + b"\xff" * 4 + data[100:], "triangle 1 has"),
    ],
)
def test_a_bad_surface_is_refused(sph, tmp_path, write, spoil, says):
    path = write(tmp_path / "a.stl", BLOCK)
    path.write_bytes(spoil(path.read_bytes()))
    assert says in sph("obstacle.a.stl=a.stl", code=2, ranks=1 + (says == "not closed")).message


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("fluid.water.max=3 0.5", "outside the tank, which runs from 0 to 2 in x"),
        ("fluid.water.max=0.5 0.01", "has no particles at a spacing of 0.05"),
        ("fluid.water.max=0.5 0.03", "is 0.03 thick in y, but would be 0.05"),
        ("tank.periodic=x;fluid.water.max=2.5 0.5", "the tank repeats after 2"),
        ("tank.periodic=x;fluid.water.min=2 0;fluid.water.max=2.5 0.5", "outside the tank"),
        ("tank.periodic=x;obstacle.a.min=2.5 0;obstacle.a.max=3 1", "whether it lies in the tank"),
        ("obstacle.a.min=1 0.5;obstacle.a.max=1.01 0.51", "Lower the spacing to 0.0075"),
        ("obstacle.a.min=1 0;obstacle.a.max=2 1;probe.a.at=1.5 0.5", "inside an obstacle"),
        ("probe.a.kind=front;probe.a.at=1 0", "no effect"),
        ("probe.a.at=1 0;probe.a.along=x", "no effect"),
        ("tank.periodic=y;sph.gravity=0;tank.top=closed", "no effect"),
        ("tank.periodic=x y;sph.gravity=0;tank.walls=no-slip", "no effect"),
        ("tank.walls=no-slip;sph.artificial_viscosity=0", "drag nothing"),
        ("tank.sliding_velocity=1 0;sph.artificial_viscosity=0", "drag nothing"),
        ("fluid.water.min=0.6 0", "Put max above min"),
        ("fluid.water.velocity=1 0 0", "makes the case 2-D"),
        ("sph.spacing=0.5", "gives 2 particles across the tank in y"),
        ("sph.spacing=1e-7", "Raise it"),
        ("sph.gravity=0", "sound_speed"),
        ("obstacle.a.min=1 0", "neither a box nor a surface"),
        ("obstacle.a.min=5 0;obstacle.a.max=6 1", "whether it lies in the tank"),
        ("obstacle.a.min=0 0;obstacle.a.max=1 1", "covers it"),
        ("tank.periodic=z", "not a list of axes"),
        ("tank.periodic=y", "no floor"),
        ("tank.periodic=x;tank.max=0.15 1;fluid.water.max=0.15 1", "less than the kernel"),
        ("tank.shake_period=1", "half of a motion"),
        ("tank.sliding_velocity=1 1", "Set its y component to 0"),
        ("tank.sliding_velocity=1 0;tank.top=open", "no wall"),
        ("tank.sliding_velocity=1 0;tank.walls=free-slip", "drag nothing"),
        ("probe.a.kind=height", "has no place"),
        ("probe.a.at=3 0", "outside the tank"),
        ("probe.time.kind=front", "cannot name a column"),
    ],
)
def test_an_impossible_case_is_refused_with_its_cause(sph, keys, says):
    run = sph(*keys.split(";"), code=2)
    assert says in run.message
    assert not run.folder.exists()
