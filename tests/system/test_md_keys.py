"""A key of MD takes effect, agrees with what runs, is overruled, or is refused."""

import pytest
from atoms import COPPER, shaken_crystal

FILE, EAM = "md.data_file=a.data", f"md.eam_file={COPPER}"
PAIRS = "\nPairIJ Coeffs\n\n1 1 1 1 2.8\n1 2 1 1.1 2.4\n2 2 1 1 2.8"


@pytest.fixture(autouse=True)
def atoms(tmp_path):
    """256 atoms of two types, on 4 x 4 x 4 cells."""
    made = shaken_crystal((4, 4, 4), 1.7, speed=1, masses=(2.0, 2.0))
    made.write(tmp_path / "a.data", PAIRS)
    return made


@pytest.mark.parametrize(
    ("cause", "key"),
    [
        (FILE, "md.lattice=bcc"),
        (FILE, "md.lattice_cells=5"),
        (FILE, "md.lattice_constant=1.6"),
        (FILE, "md.density=0.8442"),
        (FILE, "type.1.fraction=0.8"),
        (FILE, "md.mass=1"),
        (FILE, "md.epsilon=2"),
        (FILE, "md.sigma=1.1"),
        (FILE, "md.cutoff=2.4"),
        (FILE, "md.mixing=arithmetic"),
        (FILE, "md.temperature=1.44"),
        (EAM, "md.epsilon=1"),
        (EAM, "md.sigma=1"),
        (EAM, "md.cutoff=5"),
        (EAM, "md.mixing=arithmetic"),
        (EAM, "md.shift=yes"),
        (EAM, "md.tail_correction=yes"),
        (EAM, "type.1.sigma=2"),
        ("md.potential=lj", EAM),
        ("md.potential=lj", "md.eam_format=fs"),
        ("md.potential=lj", "type.1.element=Cu"),
        ("type.1.mass=2", "md.mass=3"),
        ("type.1.sigma=0.9", "md.sigma=1"),
        ("pair.1-1.cutoff=3", "md.cutoff=2.5"),
        ("pair.1-1.epsilon=3", "type.1.epsilon=2"),
    ],
)
def test_a_key_without_effect_is_refused_or_overruled(md, tmp_path, cause, key):
    name, value = key.split("=")
    section, name = name.rsplit(".", 1)
    said = md(cause, key, code=2).message
    assert f"[{section}] {name} = {value} would have no effect" in said

    (tmp_path / "key.ini").write_text(f"[run]\nworkload=md\nsteps=0\n[{section}]\n{name}={value}")
    size = [] if cause == FILE else ["md.lattice_cells=3"]
    assert md(cause, *size, ini="key.ini").results["input"][section][name] is None


@pytest.mark.parametrize(
    ("cause", "keys"),
    [
        (
            [FILE],
            "md.lattice=fcc md.lattice_cells=4 md.lattice_constant=1.7 md.density=0.814166 "
            "type.1.fraction=0.543 md.mass=2 md.epsilon=1 md.sigma=1 md.cutoff=2.8 md.damping=1",
        ),
        ([EAM, "md.lattice_cells=3"], "md.cutoff=6.25 md.shift=no md.eam_format=alloy"),
        (["pair.1-1.sigma=0.9", "md.lattice_cells=3"], "type.1.sigma=0.9 md.mixing=arithmetic"),
    ],
)
def test_keys_that_agree_with_what_runs(md, cause, keys):
    assert md(*cause, *keys.split(), run_steps=2).digest == md(*cause, run_steps=2, out="b").digest


def test_a_seed_and_a_damping_without_effect_are_warned_of(md):
    said = md(FILE, run_seed=5, md_damping=1).stderr
    assert "[run] seed has no effect: nothing is drawn" in said
    assert "[md] damping has no effect: there is no thermostat" in said
    used = md(FILE, "md.thermostat=langevin", run_seed=5, md_damping=1, md_temperature=1)
    assert "no effect" not in used.stderr


@pytest.mark.parametrize("key", ["md.density=8.96", "md.lattice_constant=0.3615"])
def test_a_lattice_in_grams_or_nanometres_is_warned_of(md, key):
    assert "atoms per cubic Angstrom" in md(EAM, key, "--dry-run", md_lattice_cells=30).stderr


def test_a_temperature_that_no_stage_uses_is_refused(md):
    assert "are kept" in md(FILE, "stage.a.steps=1", md_temperature=5, code=2).message


def test_the_temperature_of_the_file_agrees(md, atoms):
    temperature = 2 * (atoms.velocity**2).sum() / (3 * 255)
    found = md(FILE, md_temperature=f"{temperature:.3g}").observables["temperature"]
    assert found == pytest.approx(temperature, rel=1e-12)


def test_random_velocities_need_a_temperature(md):
    assert "needs a temperature" in md(FILE, md_velocities="random", code=2).message


def test_a_data_file_overrules_a_shipped_input_across_a_restart(md, shipped, tmp_path):
    wanted = md(FILE, run_steps=6, out="plain").digest
    shipped("lj_melt", FILE, run_steps=3, checkpoint_every=99)
    (tmp_path / "a.data").unlink()
    run = shipped("lj_melt", FILE, "--restart", "auto", run_steps=6)
    assert (run.digest, "warning" in run.stderr) == (wanted, False)
    unused = ["lattice", "lattice_cells", "density", "temperature", "cutoff"]
    assert [run.results["input"]["md"][name] for name in unused] == [None] * 5
