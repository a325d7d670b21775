"""The names in the manual of release 0.1.0, on which users' scripts rely.

More may come, but none may go or change. So these lists only grow, with each release.
"""

import hashlib
import json
import re

import h5py
import pytest
from conftest import BACKEND, ROOT

FACE = "fixed insulated periodic"
FLAG = "yes no"

# Section: the keys that take no words, and then those that do.
KEYS = {
    "run": ("workload seed steps end_time max_walltime", {"scaling": "strong weak"}),
    "parallel": (
        "",
        {
            "decomposition": "auto slab",
            "gpu_aware": "auto yes no",
            "shared_staging": FLAG,
            "overlap": FLAG,
            "loopback": FLAG,
        },
    ),
    "output": ("directory report_every snapshot_every", {}),
    "checkpoint": ("every every_seconds keep", {}),
    "heat": (
        "cells spacing diffusivity source dt mode file dataset",
        {
            "initial": "disc sphere sine random file",
            "boundary": FACE,
            "boundary_x_min": FACE,
            "boundary_x_max": FACE,
            "boundary_y_min": FACE,
            "boundary_y_max": FACE,
            "boundary_z_min": FACE,
            "boundary_z_max": FACE,
            "precision": "double single",
            "steps_per_pass": "auto",
        },
    ),
    "md": (
        """lattice_cells density lattice_constant data_file temperature mass epsilon sigma cutoff
        eam_file skin rebuild_every dt damping energy_tolerance rdf_every rdf_start rdf_bins""",
        {
            "units": "lj metal",
            "lattice": "fcc bcc sc",
            "velocities": "auto random",
            "potential": "lj eam",
            "mixing": "geometric arithmetic",
            "shift": FLAG,
            "tail_correction": FLAG,
            "eam_format": "eam alloy fs",
            "thermostat": "none langevin nose-hoover",
            "precision": "double mixed",
            "trajectory": FLAG,
            "write_data": FLAG,
        },
    ),
    "type.N": ("fraction mass epsilon sigma element", {}),
    "pair.N-M": ("epsilon sigma cutoff", {}),
    "sph": (
        """spacing density sound_speed gravity body_force viscosity artificial_viscosity
        density_diffusion smoothing cfl skin density_tolerance""",
        {
            "shifting": FLAG,
            "integrator": "verlet symplectic",
            "precision": "double mixed",
            "balance": FLAG,
        },
    ),
    "tank": (
        "min max periodic sliding_velocity shake_amplitude shake_period",
        {
            "top": "open closed",
            "walls": "free-slip no-slip",
            "sliding_wall": "x_min x_max y_min y_max z_min z_max",
        },
    ),
    "fluid.NAME": ("min max velocity vortex_speed", {}),
    "obstacle.NAME": ("min max stl scale offset", {}),
    "probe.NAME": ("at", {"kind": "pressure velocity height front", "along": "x y z -x -y -z"}),
    "pipeline": ("cells", {"edges": "ramp random", "rows_per_message": "auto"}),
    "sgemm": ("size alpha beta", {"kernel": "own vendor"}),
}

FLAG_SPELLINGS = {True: "yes true on 1", False: "no false off 0"}

TIMERS = "setup compute halo reduce io halo_hidden loop total"

# A dot leads into an object, and a * into each item of an object or list.
RESULTS = """format_version workload backend ranks size decomposition transport shared_staging
    first_step step time valid finished digest rate.value rate.unit observables
    achieved.bytes_per_step achieved.flops_per_step achieved.gb_per_s achieved.gflop_per_s
    achieved.precision checks.*.value checks.*.limit checks.*.passed
    timers.*.min timers.*.mean timers.*.max memory.peak_device_bytes memory.peak_host_bytes
    input.run.workload build.version
    devices.*.host devices.*.name devices.*.address devices.*.memory_bytes devices.*.threads"""

PROBE = """format_version backend ranks.*.rank ranks.*.host ranks.*.device ranks.*.address
    ranks.*.copy_gb_per_s ranks.*.fp64_gflop_per_s ranks.*.fp32_gflop_per_s
    ranks.*.host_to_device_gb_per_s ranks.*.device_to_host_gb_per_s ranks.*.outliers
    ranks.*.links.staged.latency_s ranks.*.links.staged.gb_per_s"""

FILES = "results.json series.csv snapshots.xdmf snapshot-000000002.h5 checkpoint-000000002.h5"

WORKLOADS = {
    "heat": {
        "input": "heat.cells=8 8;heat.initial=sine;heat.boundary=periodic",
        "columns": "mean_temperature min_temperature max_temperature analytic_error",
        "checks": "finite maximum_principle conservation analytic_solution",
        "snapshot": "temperature spacing",
    },
    "md": {
        "input": "md.lattice_cells=4;md.write_data=yes",
        "columns": """atoms temperature potential_energy kinetic_energy total_energy pressure
            virial msd list_builds""",
        "checks": "runaway not_finite lost_atoms energy_drift momentum_drift",
        "snapshot": "position image velocity id type potential_energy units box_lo box_length",
        "files": "rdf.csv final.data trajectory-000000002.h5md",
    },
    "sph": {
        "input": "sph.spacing=0.1;tank.max=1 1;fluid.a.max=1 0.5;probe.P1.at=0.5 0.2",
        "columns": """particles fluid_particles spilled_particles kinetic_energy potential_energy
            max_speed min_density max_density dt list_builds P1""",
        "checks": "blown_up through_wall density not_finite lost_particles",
        "snapshot": "position velocity density pressure kind rank",
        "results": "imbalance",
    },
    "pipeline": {
        "input": "pipeline.cells=8 8",
        "columns": "corner",
        "checks": "corner wrong_cells",
        "snapshot": "grid",
    },
    "sgemm": {
        "input": "sgemm.size=8",
        "columns": "mean_entry largest_entry",
        "checks": "product",
        "snapshot": "c",
        "results": "rank_rates",
    },
}

FORMAT_1 = {
    "heat": "8d0b5918f34f02e5b90bc14bbf66717497bcacc6b16e7b6a6e132e83063dc597",
    "md": "0a969b581fa93ef631b068429f4c04cf7a5ce596d14a27b8365c0dde667cebbf",
    "pipeline": "bc98b6a6429cf4b339e4076f2dd1e74f68b1d9148556e450c6085246548610f5",
    "sgemm": "290cf2cc9d3cccafcb6d1cfae850f09268a39a70ff5ee15dcdc3586a7b8cdaba",
    "sph": "ae26cdd93e03a6ac69317b2749394da2cbeb31b8268c884edc3d3111176cbf25",
}


def lacking(names, found):
    return [name for name in names.split() if name not in found]


def has_field(value, field):
    name, _, rest = field.partition(".")
    if name == "*":
        items = list(value.values()) if isinstance(value, dict) else value
        return bool(items) and all(has_field(item, rest) for item in items)
    return name in value and (not rest or has_field(value[name], rest))


def lacking_fields(fields, value):
    return [field for field in fields.split() if not has_field(value, field)]


def test_keys_and_their_words(miniapp):
    text = miniapp("--help", ini=None, out=None).stdout
    sections = dict(re.findall(r"^\[(\S+)\]\n((?: .*\n)+)", text, re.MULTILINE))
    for section, (plain, worded) in KEYS.items():
        takes = dict(re.findall(r"^  (\w+)\b.*?  \((.*)\)$", sections[section], re.MULTILINE))
        assert not lacking(" ".join([plain, *worded]), takes), section
        for key, words in worded.items():
            assert not lacking(words, re.split("[,;] ", takes[key])), f"{section}.{key}"


@pytest.mark.parametrize("meaning", FLAG_SPELLINGS)
def test_spellings_of_a_flag(miniapp, meaning):
    for word in FLAG_SPELLINGS[meaning].split():
        run = miniapp(out=word, parallel_overlap=word)
        assert run.results["input"]["parallel"]["overlap"] is meaning


@pytest.mark.parametrize("workload", WORKLOADS)
def test_what_a_run_writes(miniapp, tmp_path, workload):
    names = WORKLOADS[workload]
    (tmp_path / "a.ini").write_text(f"[run]\nworkload = {workload}\nsteps = 2\n")
    keys = [*names["input"].split(";"), "output.snapshot_every=2", "checkpoint.every=2"]
    run = miniapp(*keys, ini="a.ini", out=None)

    assert re.search(
        r"^Rate: \S+ \S+\nDigest: [0-9a-f]{16}\nSolution validates\n\Z", run.stdout, re.MULTILINE
    )
    assert not lacking(
        f"{FILES} {names.get('files', '')}", [path.name for path in (tmp_path / "out/a").iterdir()]
    )
    assert not lacking_fields(f"{RESULTS} {names.get('results', '')}", run.results)
    assert [run.results[name] for name in ("format_version", "workload", "backend")] == [
        1,
        workload,
        BACKEND,
    ]
    assert not lacking(TIMERS, run.results["timers"])
    assert not lacking(names["checks"], run.results["checks"])
    assert not lacking(names["columns"], run.observables)
    assert not lacking(f"step time {names['columns']}", run.series()[0])
    assert not lacking(f"format_version step time checksum {names['snapshot']}", run.snapshot())
    with h5py.File(run.path_of("checkpoint", 2)) as file:
        assert not lacking("format_version step time input checksum", file.attrs)


def test_what_the_probe_writes(miniapp, tmp_path):
    miniapp("--probe", ini=None, out=None, ranks=2)
    probe = json.loads((tmp_path / "out/probe/probe.json").read_text())
    assert not lacking_fields(PROBE, probe)
    assert probe["format_version"] == 1


def test_options_and_exit_codes(miniapp, md):
    assert "[sgemm]" in miniapp("--help", "sgemm", ini=None, out=None).stdout
    assert miniapp("--version", ini=None, out=None).stdout.startswith("miniapp ")
    assert "(4 ranks)" in miniapp("--dry-run", "--ranks", "4").stdout

    stopped = miniapp(run_steps=1e9, run_max_walltime=1e-3, code=75)
    step = stopped.results["step"]
    assert miniapp("--restart", "auto", run_steps=step + 1).results["first_step"] == step
    saved = miniapp("--overwrite", checkpoint_every=37).path_of("checkpoint", 37)
    assert miniapp("--restart", saved, run_steps=40).results["first_step"] == 37

    miniapp("--restart", "case.ini", out="1", code=1)
    miniapp("--no-such-option", out="2", code=2)
    md(md_lattice_cells=4, md_energy_tolerance=1e-20, run_steps=20, out="3", code=3)


@pytest.mark.parametrize("workload", FORMAT_1)
def test_the_released_checkpoints_are_never_written_again(workload):
    """Other tests restart from them, which proves nothing once a later build has replaced them."""
    data = (ROOT / f"tests/data/{workload}-format1.h5").read_bytes()
    assert hashlib.sha256(data).hexdigest() == FORMAT_1[workload]
