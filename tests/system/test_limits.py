"""The ends of the range: problems that are too large, and many ranks on a small one."""

import math
import re

import h5py
import pytest
from atoms import COPPER
from test_md_files import SMALL

TANK = "run.workload=sph;tank.max=1 1 1;fluid.a.max=1 1 0.5"


@pytest.fixture
def blank(miniapp, tmp_path):
    """As `miniapp`, with the keys in one text."""
    (tmp_path / "case.ini").write_text("[run]\nsteps = 30\n")
    return lambda keys, *more, **options: miniapp(*keys.split(";"), *more, **options)


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("heat.cells=4294967296 4294967296", "is out of range"),
        ("heat.cells=4194304 2097152 2097152", "4.4e+12 in all"),
        ("heat.cells=1e6 1e6;run.scaling=weak", "4.4e+12 in all"),
        ("heat.file=vast.h5", "4.4e+12 in all"),
        ("run.workload=md;md.lattice_cells=1000;run.scaling=weak", "the limit is 1e+12"),
        ("run.workload=md;md.data_file=ids.data;run.scaling=weak", "Number the atoms from 1"),
        (f"{TANK};sph.spacing=1e-9", "it takes 3 to 1000000"),
        (f"{TANK};sph.spacing=2e-6", "the limit for y times z"),
        (f"{TANK};sph.spacing=0.005;run.scaling=weak", "the limit is 1e+12"),
    ],
)
def test_a_size_that_would_overflow_is_refused(blank, tmp_path, keys, says):
    with h5py.File(tmp_path / "vast.h5", "w") as file:
        file.create_dataset("temperature", (10**7, 10**7), "f8", chunks=(8, 8))
    (tmp_path / "ids.data").write_text(SMALL.replace("\n40 ", "\n1e15 "))
    assert says in blank(keys, "--dry-run", "--ranks", "1e6", code=2).message


@pytest.mark.parametrize(("cells", "most"), [("61 45", 61 * 45), ("1000 1000", 999 * 1000)])
def test_far_too_many_ranks_are_refused_with_the_most_that_fit(blank, cells, most):
    run = blank(f"heat.cells={cells};run.stall_timeout=20", "--dry-run", "--ranks", 999999, code=2)
    assert f"auto with {most} ranks" in run.message


def in_bytes(number, unit):
    return float(number) * 1024 ** (1 + "KMGTP".index(unit))


@pytest.mark.parametrize(
    "keys",
    [
        "heat.cells=2e6 2e6",
        "run.workload=md;md.lattice_cells=2000",
        "run.workload=sph;tank.max=900 1 1;fluid.a.max=900 1 1;sph.spacing=0.003",
    ],
)
def test_too_large_for_the_memory_names_the_ranks_that_would_do(blank, keys):
    run = blank(keys, ranks=2, code=2)
    said = re.search(r"needs (\S+) (.)iB and has (\S+) (.)iB.* about (\d+) ranks", run.message)
    assert not run.folder.exists()

    # The two ranks share a node, and perhaps a GPU. The count is rounded to one that splits well.
    room, ranks = in_bytes(*said.group(3, 4)), 2 ** math.ceil(math.log2(int(said[5])))
    planned = blank(keys, "--dry-run", "--ranks", ranks).stdout
    sizes = re.findall(r"(\S+) (.)iB", re.search(r"Memory: .*", planned)[0])
    assert room / 4 < min(in_bytes(*size) for size in sizes) < 2 * room


@pytest.mark.long
@pytest.mark.parametrize(
    "keys",
    [
        "heat.cells=61 45;heat.initial=random",
        "heat.cells=17 13 11;heat.initial=random;heat.boundary=periodic",
        "run.workload=md;md.lattice_cells=8;md.temperature=3;md.thermostat=langevin",
        f"run.workload=md;md.lattice_cells=11;md.temperature=3000;md.eam_file={COPPER}",
        "run.workload=sph;tank.max=2 2;fluid.a.max=1 1;fluid.a.velocity=4 0;sph.spacing=0.04",
        f"{TANK};sph.spacing=0.05;fluid.a.velocity=2 1 0",
    ],
    ids=["heat-2d", "heat-3d", "lj", "eam", "sph-2d", "sph-3d"],
)
def test_27_and_64_ranks_give_the_digest_of_one(blank, keys):
    wanted = blank(keys).digest
    assert [blank(keys, ranks=ranks).digest for ranks in (27, 64)] == [wanted, wanted]
