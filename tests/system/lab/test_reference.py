"""Ordinary spellings of a reference table give the same numbers, and bad ones are refused."""

import numpy as np
import pytest

from miniapp_lab.compare.reference import read_reference
from miniapp_lab.errors import Refusal

CLEAN = "t,h\n0,0.5\n0.25,-1200\n"
SPELLINGS = [
    CLEAN,
    CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    "\ufeff" + CLEAN.rstrip(),
    CLEAN.replace(",", ";"),
    CLEAN.replace(",", "\t"),
    CLEAN.replace(",", "   "),
    CLEAN.replace(",", " ,\t"),
    CLEAN.replace("\n", ",,\n\n,,,\n"),
    CLEAN.replace("\n", "  # a note, with; marks\n  "),
    CLEAN.replace("\n", " ; a note\n"),
    "Tank 2, März\n\n# by hand\n; again\n" + CLEAN + "# end" + " of the table" * 9999,
    '"t","h"\n"0","0.5"\n"0.25", "-1200"\n',
    "t,h\n0.,+.5\n2.5d-1,-1.2E+03\n",
    "t,h\ns,(m)\n0,0.5\n0.25,-1200\n",
    "t,h,remark\n0,0.5,dry\n0.25,-1200,\n",
    "remark,t,h\ndry,0,0.5\n2nd wave,0.25,\N{MINUS SIGN}1200\n",
    't,h,remark\n0,0.5,"dry,\nand calm"\n0.25,-1200,\n',
    "Start time,12\nGauges,1,2\n" + CLEAN,
    "t ; h\n0 ; 0.5\n0.25 ; -1200\n",
    "# t h\n0 0.5\n0.25 -1200\n",
    ",t,h\n0,0,0.5\n1,0.25,-1200\n",
]


def read(tmp_path, text):
    path = tmp_path / "mätt data.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_reference(path)


@pytest.mark.parametrize("text", SPELLINGS, ids=range(len(SPELLINGS)))
def test_spelling(tmp_path, text):
    columns = {name: list(values) for name, values in read(tmp_path, text).items()}
    assert columns == {"t": [0, 0.25], "h": [0.5, -1200]}


@pytest.mark.parametrize("separator", ",;\t")
def test_an_empty_cell_is_a_gap(tmp_path, separator):
    table = read(tmp_path, "t,a,b\n0,,1\n1,2,\n".replace(",", separator))
    np.testing.assert_equal(table, {"t": [0, 1], "a": [np.nan, 2], "b": [1, np.nan]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t;h\n0;1\n1;0,5\n", ':3: h = "0,5" has a comma'),
        ("t\th\n0,1\t0,5\n", ':2: t = "0,1" has a comma'),
        ("t h\n0,1 0,5\n", ':2: t = "0,1" has a comma'),
        ('t,h\n0,"0,5"\n', ':2: h = "0,5" has a comma'),
        ("t,h\n0,0,5\n", ":2: .* decimal comma"),
        ("t,h,\n0,0,5\n", ":2: .* decimal comma"),
        ("t,h,H\n0,1,2\n", ":1: two columns are named"),
        ("t,h\n0,NaN\n", ":2: .* not a finite number"),
        ("t,h\nnan,inf\n0,1\n", ":2: .* not a finite number"),
        ("t,h\n0,1e999\n", ":2: .* not a finite number"),
        ("t,h\n0,1_0\n", ":2: .* not a finite number"),
        ("t,h\n0,1.5m\n", ':2: h = "1.5m" is not'),
        ("t,h\nO.1,1\n1,2\n", ':2: "O.1" is not a finite number'),
        ("t,h\n0,1\n#DIV/0!,2\n", ':3: t = "#DIV/0!" is not'),
        ("t,h\n0,1\nthe,end\n", ':3: t = "the" is not'),
        ("t,a,b\n0,1,2\n1,2", ":3: .* cut short"),
        ("0,1\n1,2\n", ":1: numbers come before any header"),
        ("# 7\n0,1\n", ":2: numbers come before any header"),
        ('t,h,remark\n0,1,"dry\n1,2,wet"\n', ":2: a quote is not closed"),
        ("t\n0\n", ":1: there is one column"),
        ("t,h\n", " has no rows"),
        (CLEAN.encode("utf-16"), " is not UTF-8"),
    ],
)
def test_refusal_names_the_place_and_the_cause(tmp_path, text, message):
    with pytest.raises(Refusal, match=f"mätt data.csv{message}"):
        read(tmp_path, text)


def test_published_tables_read_as_numpy_reads_them(reference):
    paths = list(reference.glob("sph/*.csv"))
    assert paths
    for path in paths:
        columns = np.array(list(read_reference(path).values()))
        np.testing.assert_equal(columns.T, np.genfromtxt(path, delimiter=",", skip_header=1))
