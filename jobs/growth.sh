#!/usr/bin/env bash
# How cost grows with size: each solver at a large size and at ten times that, with one checkpoint.
# It prints nanoseconds and bytes per cell or particle, and needs 43 GB on the GPU and 22 GB of disk.
#
#   jobs/growth.sh MINIAPP
set -euo pipefail
miniapp=${1:?give the path of miniapp}
inputs=$(dirname "$0")/../inputs/bench
out=out/growth

# measure INPUT STEPS KEY=VALUE
measure() {
    "$miniapp" "$inputs/$1.ini" "run.steps=$2" "checkpoint.every=$2" "$3" "output.directory=$out" \
        --overwrite >/dev/null
    rm "$out"/checkpoint-*.h5
    python3 - "$out/results.json" "$1" <<'PYTHON'
import json, sys
run = json.load(open(sys.argv[1]))
step = 1000 / run["rate"]["value"]
elements = run["timers"]["loop"]["max"] * 1e9 / step / run["step"]
setup, io = (run["timers"][name]["max"] * 1e9 / elements for name in ("setup", "io"))
device, host = (run["memory"][f"peak_{name}_bytes"] / elements for name in ("device", "host"))
print(f"{sys.argv[2]:12}", *(f"{x:11.4g}" for x in (elements, setup, step, io, device, host)))
PYTHON
}

printf '%-12s%12s%12s%12s%12s%12s%12s\n' case elements set-up step checkpoint device host
measure heat2d 320 heat.cells=16384x16384
measure heat2d 320 heat.cells=51810x51810
measure lj_4m 100 md.lattice_cells=100
measure lj_4m 100 md.lattice_cells=216
measure dambreak_7m 60 sph.spacing=0.0034
measure dambreak_7m 60 sph.spacing=0.00158
