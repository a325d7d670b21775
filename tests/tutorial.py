"""Run every command of docs/tutorial.md in this checkout, and look for the lines that it shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LIST = ROOT / "kernels/variants/variants.def"
MINE = ROOT / "kernels/variants/heat_mine.hip"
MARK = "=== next block"
AS_IN_CI = {
    "MINIAPP_BACKEND": "cpu",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def main():
    if MINE.exists():
        return f"{MINE} would be overwritten. Move it."
    text = (ROOT / "docs/tutorial.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```\n(?:```text\n(.*?)```)?", text, re.DOTALL)
    script = "".join(f"echo {MARK}\n{commands}" for commands, _ in blocks)
    listed = LIST.read_text()
    shutil.rmtree(ROOT / "out/tutorial", ignore_errors=True)
    try:
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=ROOT,
            env={**os.environ, **AS_IN_CI},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    finally:
        LIST.write_text(listed)
        MINE.unlink(missing_ok=True)

    outputs = done.stdout.split(MARK)[1:]
    if done.returncode:
        return f"This failed:\n{blocks[len(outputs) - 1][0]}{outputs[-1][-3000:]}"
    faults = [
        f"{commands}did not print: {line}\n{output}"
        for (commands, shown), output in zip(blocks, outputs, strict=True)
        for line in shown.splitlines()
        if line not in output
    ]
    first, _, restart, *_ = (set(re.findall(r"Digest: \w+", output)) for output in outputs[1:])
    if len(first) != 1 or not first < restart:
        faults.append("The first runs and the restart do not share a digest.")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
