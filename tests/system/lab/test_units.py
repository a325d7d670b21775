"""A reference's units are converted, or its column is refused."""

import random
from pathlib import Path

import numpy as np
import pytest

from miniapp_lab.compare.comparison import comparisons
from miniapp_lab.compare.units import UNITS, RunUnits
from miniapp_lab.errors import Refusal
from miniapp_lab.read.output import Output

PROBES = {"P1": "pressure", "front": "front", "u": "velocity", "gauge_c": "pressure"}
PROBES["wave"] = "elevation"
FORMS = ["{}_{}", "{} ({})", "{}({})", "{} [{}]", "{} {}", "{}/{}", "{} / {}", "{} in {}", "{}, {}"]


def compare(tmp_path, text, *pairs, scales=(), system="si"):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    series = dict.fromkeys(["step", "time", "pressure", *PROBES])
    reference, units = [str(tmp_path / "a.csv"), *pairs], RunUnits(UNITS[system], PROBES)
    (found,) = comparisons([reference], list(scales), series, list(PROBES), units)
    return [*found.time, *found.values]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("time (ms),P1_kPa\n4,3.924", []),
        ("sample,Time (sec),P1\n2,0.004,3924", []),
        ("TIME_MS,P1_KPA\n4,3.924", []),
        ("time,P1\nms,kPa\n4,3.924", []),
        ("time（ms）,P1_kPa\nms,-\n4,3.924", []),
        ("time,P1\n# ms,kPa\n4,3.924", []),
        ("Tank 2\nn;t;P1\n;[µs];(mbar)\n2;4000;39.24", []),
        ("# t P1\n# ms kN/m^2\n4 3.924", []),
        ("time, ms\tP1, kPa\n4\t3.924", []),
        ("n,Zeit [ms],P1 [kN/m²]\n2,4,3.924", []),
        ("T,elapsed time (ms),P1_bar\n20,4,0.03924", ["time=elapsed time (ms)"]),
        ("T,t_ms,P1\n20,4,3924", []),
        ("t,Gauge #1 (kPa)\n0.004,3.924", ["P1=gauge #1 (kPa)"]),
        ("Zeit_ms,Druck_MPa\n4,0.003924", ["time=Zeit_ms", "P1=Druck_MPa"]),
        ("t,p_left\n0.004,3924", ["P1=p_left"]),
        ("t,p_min\n0.004,3924", ["P1=p_min"]),
        ("t,gauge_c\n0.004,3924", []),
        ("t,gauge_c_kPa\n0.004,3.924", []),
    ],
)
def test_4_ms_and_3924_pa(tmp_path, text, pairs):
    assert compare(tmp_path, text, *pairs) == pytest.approx([0.004, 3924])


def test_any_form_of_heading(tmp_path):
    choose = random.Random(1).choice
    times = [("s", 1), ("ms", 0.001), ("min", 60), ("h", 3600)]
    values = [("P1", "hPa", 100), ("P1", "psi", 4.4482216 / 0.0254**2), ("front", "mm", 0.001)]
    values += [("front", "ft", 0.3048), ("u", "cm/s", 0.01), ("u", "m_per_s", 1)]
    for _ in range(200):
        (unit, seconds), (probe, other, size) = choose(times), choose(values)
        time = choose(FORMS).format(choose(["t", "Time"]), unit)
        text = f'"{choose(FORMS).format(probe, other)}","{time}"\n3,2\n'
        assert compare(tmp_path, text) == pytest.approx([2 * seconds, 3 * size]), text


@pytest.mark.parametrize(
    ("header", "pairs", "column"),
    [
        ("t,P1_m", [], "P1_m"),
        ("t,wave_kPa", [], "wave_kPa"),
        ("t,P1_mmCE", [], "P1_mmCE"),
        ("t,P1_mpa", [], "P1_mpa"),
        ("t,P1 (10^3 Pa)", [], "P1 (10^3 Pa)"),
        ("t,P1_kPa\ns,Pa", [], "P1_kPa"),
        ("t,P1\ns,V", [], "P1"),
        ("t,front [-]", [], "front [-]"),
        ("t*,P1", [], "t*"),
        ("time (days),P1", [], "time (days)"),
        ("time step,P1", [], "time step"),
        ("t,z/H", ["front=z/H"], "z/H"),
        ("t,z_in", ["front=z_in"], "z_in"),
        ("t,gauge_kPa_raw", ["P1=gauge_kPa_raw"], "gauge_kPa_raw"),
    ],
)
def test_a_doubtful_unit_needs_a_scale(tmp_path, header, pairs, column):
    with pytest.raises(Refusal) as refusal:
        compare(tmp_path, f"{header}\n1,1\n", *pairs)
    assert f'--scale "{column}=FACTOR"' in str(refusal.value)
    assert sorted(compare(tmp_path, f"{header}\n1,1\n", *pairs, scales=[f"{column}=7"])) == [1, 7]


@pytest.mark.parametrize("header", ["sample,Zeit,P1", "T,tau,P1", "t,period (s),P1", "n,z_h,P1"])
def test_the_column_of_times_is_not_guessed(tmp_path, header):
    with pytest.raises(Refusal, match="time=COLUMN"):
        compare(tmp_path, f"{header}\n1,2,3\n")


def test_a_scale_takes_the_place_of_the_unit(tmp_path):
    found = compare(tmp_path, "t_ms,P1_kPa\n4,2\n", scales=["t_ms=0.001", "P1_kPa=1000"])
    assert found == pytest.approx([0.004, 2000])


def test_atoms_have_units_of_their_own(tmp_path):
    text = "time (fs),pressure (GPa)\n500,2\n"
    assert compare(tmp_path, text, system="metal") == pytest.approx([0.5, 20000])
    with pytest.raises(Refusal, match="cannot be converted"):
        compare(tmp_path, text, system="lj")


def test_a_heading_that_is_guarded_against_formulas(lab):
    Path("series.csv").write_text('step,time,"\'=1+1",\'-x,"a ""b"", c"\n0,0,1,2,3\n')
    series = Output(Path()).series
    np.testing.assert_equal(series, {"step": 0, "time": 0, "=1+1": 1, "-x": 2, 'a "b", c': 3})
    found = comparisons([["series.csv"], ["series.csv", "=1+1=-x"]], [], series, [])
    pairs = [(each.column, *each.values) for each in found]
    assert pairs == [("=1+1", 1), ("-x", 2), ('a "b", c', 3), ("=1+1", 2)]
    lab("plot", ".", "--reference", "series.csv")
