"""What a shell would have expanded in a path is expanded, or refused."""

import json
import os
import pwd

import pytest
from conftest import SMALL_CASE


@pytest.fixture
def at_home(miniapp, tmp_path):
    """As `miniapp`, with a home and some variables."""
    home = tmp_path / "my home"
    home.mkdir()
    env = {"HOME": str(home), "WORK": f"{tmp_path}/work", "N": "7", "RAW": "$N", "NOTHING": ""}
    return lambda *more, **options: miniapp(*more, env=env, out=None, **options)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("~", "my home"),
        ('"~/a b"', "my home/a b"),
        ("$WORK/run-$N.${N}b", "work/run-7.7b"),
        ("$RAW", "in/$N"),
        ("$N/a~/~/b$/(c)*", "in/7/a~/~/b$/(c)*"),
        ("./~", "in/~"),
    ],
)
def test_a_path_in_the_file_is_expanded(at_home, tmp_path, written, meant):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.ini").write_text(f"{SMALL_CASE}[output]\ndirectory = {written}\n")
    at_home(ini="in/a.ini")
    assert list(tmp_path.rglob("results.json")) == [tmp_path / meant / "results.json"]


def test_a_users_home_is_expanded(at_home, tmp_path):
    user = pwd.getpwuid(os.getuid())
    if not os.path.isdir(user.pw_dir):
        pytest.skip("needs a home")
    from_home = os.path.relpath(tmp_path, os.path.realpath(user.pw_dir))
    at_home(output_directory=f"~{user.pw_name}/{from_home}/there")
    assert (tmp_path / "there/results.json").exists()


def test_paths_on_the_command_line_are_expanded(at_home, tmp_path):
    (tmp_path / "~").mkdir()
    (tmp_path / "my home/a.ini").write_text(SMALL_CASE.replace("61 45", "1 2"))
    (tmp_path / "my home/7.dat").write_text("# 1 2\n3 3\n")
    keys = {"ini": "~/a.ini", "heat_file": "~/$N.dat", "output_directory": "~/out"}
    at_home(checkpoint_every=37, **keys)
    at_home("--restart=~/out/checkpoint-000000037.h5", run_steps=40, **keys)
    results = json.loads((tmp_path / "my home/out/results.json").read_text())
    assert results["step"] == 40
    assert results["observables"]["mean_temperature"] == pytest.approx(3)
    assert not list((tmp_path / "~").iterdir())


@pytest.mark.parametrize(
    ("argument", "says"),
    [
        (
            "output.directory=$NO_SUCH_VARIABLE/out",
            "has $NO_SUCH_VARIABLE, which is empty or not set",
        ),
        ("output.directory=out/${NOTHING}", "has ${NOTHING}, which is empty or not set"),
        ("output.directory=~no-such-user/out", "has ~no-such-user, which is no user's home"),
        ("output.directory=out-$(touch ran)", "needs a shell"),
        ("output.directory=out-`touch ran`", "needs a shell"),
        ("output.directory=${N:-1}", "needs a shell"),
        ("output.directory=out.$$", "needs a shell"),
        ("--restart=${N", "needs a shell"),
    ],
)
def test_what_cannot_be_expanded_is_refused(at_home, tmp_path, argument, says):
    assert says in at_home(argument, code=2).message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["case.ini", "my home"]


def test_a_name_that_exists_may_look_like_a_variable(at_home, tmp_path):
    (tmp_path / "cost$down").mkdir()
    (tmp_path / "~draft.ini").write_text(SMALL_CASE)
    at_home(ini="~draft.ini", output_directory="cost$down/$N")
    assert (tmp_path / "cost$down/7/results.json").exists()
