"""The installed program and the archive work outside the checkout."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import EXE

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


@pytest.mark.parametrize("deliver", [install, unpack_archive])
def test_delivered_program_runs_its_own_input(tmp_path, deliver):
    prefix = deliver(tmp_path)
    line = [prefix / "bin/miniapp", prefix / "share/miniapp/inputs/heat3d.ini", "run.steps=4"]
    assert subprocess.check_output(line, cwd=tmp_path, text=True).endswith("Solution validates\n")
    assert (prefix / "share/doc/miniapp/LICENSE").exists()
