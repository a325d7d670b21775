"""The installed program and the archive work outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXE, ROOT, SMALL_CASE, too_slow_sanitized

CMAKE = Path(os.environ.get("MINIAPP_CMAKE", "cmake"))
BUILD = Path(EXE).parent


def install(folder):
    subprocess.run([CMAKE, "--install", BUILD, "--prefix", folder / "prefix"], check=True)
    return folder / "prefix"


def unpack_archive(folder):
    cpack = [CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", folder]
    subprocess.run(cpack, cwd=BUILD, check=True)
    (archive,) = folder.glob("miniapp-*.tar.gz")
    subprocess.run(["tar", "xf", archive], cwd=folder, check=True)
    return folder / archive.name.removesuffix(".tar.gz")


@too_slow_sanitized
@pytest.mark.parametrize("deliver", [install, unpack_archive])
def test_delivered_program_runs_its_own_input(tmp_path, deliver):
    prefix = deliver(tmp_path)
    line = [prefix / "bin/miniapp", prefix / "share/miniapp/inputs/heat3d.ini", "run.steps=4"]
    assert subprocess.check_output(line, cwd=tmp_path, text=True).endswith("Solution validates\n")
    assert os.access(prefix / "share/miniapp/jobs/loopback.sh", os.X_OK)
    assert (prefix / "share/doc/miniapp/LICENSE").exists()


def test_bench_finds_the_installed_inputs(tmp_path):
    exe = install(tmp_path) / "bin/miniapp"
    small = exe.parents[1] / "share/miniapp/inputs/bench/small.ini"
    small.write_text(SMALL_CASE)
    line = [sys.executable, "-m", "miniapp_lab", "bench", "--exe", exe, "--only", "small"]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "postprocess")}
    assert "small" in subprocess.check_output(line, cwd=tmp_path, env=env, text=True)
