"""Break a copy of the program on purpose. A shipped input must then fail the expected check."""

import os
import shutil
import subprocess

import conftest
import pytest
from conftest import BACKEND, ROOT
from faults import FAULTS

pytestmark = pytest.mark.faults
CMAKE = os.environ.get("MINIAPP_CMAKE", "cmake")


def cmake(*arguments):
    done = subprocess.run([CMAKE, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broken")
    for name in ["cmake", "kernels", "src"]:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    architecture = os.environ.get("MINIAPP_GPU_ARCH", "")
    options = [f"-DMINIAPP_BACKEND={BACKEND}", f"-DMINIAPP_GPU_ARCH={architecture}"]
    cmake("-S", folder, "-B", folder / "build", *options)
    return folder


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_check_catches(fault, copy, shipped, monkeypatch):
    command = fault.command.split()
    assert "Solution validates" in shipped(*command, ranks=fault.ranks, out="sound").stdout

    path = copy / fault.file
    text = path.read_text()
    assert text.count(fault.sound) == 1, "the source has changed: move the fault with it"
    path.write_text(text.replace(fault.sound, fault.broken))
    try:
        cmake("--build", copy / "build", "--parallel", os.cpu_count())
    finally:
        path.write_text(text)

    monkeypatch.setattr(conftest, "EXE", str(copy / "build/miniapp"))
    run = shipped(*command, ranks=fault.ranks, code=3)
    assert f'the check "{fault.check}" failed' in run.message
    assert "Solution validates" not in run.stdout
    assert run.results["valid"] is False
