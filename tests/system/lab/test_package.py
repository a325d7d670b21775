"""Installed outside the checkout, miniapp-lab runs a study with an installed miniapp."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest
from conftest import EXE, MPIEXEC, ROOT

from .tools import CASES, Page, execute, require

PIP = [sys.executable, "-m", "pip", "-q", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


def wheel(source):
    execute(*PIP, "wheel", *OFFLINE, "--wheel-dir", source.parent, source)
    return next(source.parent.glob("miniapp_lab-*.whl"))


def git_url(source):
    git = [require(shutil.which("git"), "git"), "-c", "user.name=a", "-c", "user.email=a@localhost"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "A copy"]):
        execute(*git, *words, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("deliver", [wheel, git_url])
def test_installed_package_runs_a_study(tmp_path, deliver):
    for module in ("pip", "setuptools", "wheel"):
        require(importlib.util.find_spec(module), module)
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    shutil.copytree(ROOT / "postprocess", source / "postprocess")
    shutil.copy(ROOT / "pyproject.toml", source)
    execute(*PIP, "install", *OFFLINE, "--target", prefix, deliver(source))
    shutil.rmtree(source)
    execute(
        os.environ.get("MINIAPP_CMAKE", "cmake"), "--install", Path(EXE).parent, "--prefix", prefix
    )
    assert (prefix / "miniapp_lab/py.typed").exists()

    (tmp_path / "heat.ini").write_text(CASES["heat"])
    line = ["miniapp-lab", "study", "heat.ini", "--launcher", MPIEXEC, "--ranks", 2, "--repeats", 1]
    paths = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PYTHONPATH": str(prefix)}
    execute(*line, env=paths, cwd=tmp_path)
    assert (
        execute("miniapp-lab", "script", "lumi", env=paths) == (ROOT / "jobs/lumi.sh").read_text()
    )
    assert str(prefix / "bin/miniapp") in Page(tmp_path / "out/heat-strong/report.html").text
