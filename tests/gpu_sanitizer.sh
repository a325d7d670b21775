#!/usr/bin/env bash
# Run small cases of every workload under NVIDIA's compute-sanitizer. It prints a line for each, and
# fails if any has a finding; the logs stay in out/sanitizer.
#
#   tests/gpu_sanitizer.sh MINIAPP [memcheck | racecheck | initcheck ...]
set -euo pipefail
miniapp=${1:?give the path of the nvidia build of miniapp}
tools=("${@:2}")
((${#tools[@]} > 0)) || tools=(memcheck racecheck initcheck)
inputs=$(dirname "$0")/../inputs
status=0

# check NAME INPUT STEPS [KEY=VALUE...]: with loopback, so that halos are packed and unpacked too.
check() {
    local tool folder verdict
    for tool in "${tools[@]}"; do
        folder=out/sanitizer/$1-$tool verdict=clean
        mkdir -p "$folder"
        # A GPU-aware MPI tells host pointers by making calls that fail. miniapp checks its own calls.
        compute-sanitizer --tool "$tool" --error-exitcode 9 --report-api-errors no \
            "$miniapp" "$inputs/$2.ini" --overwrite \
            "run.steps=$3" "checkpoint.every=$3" "output.snapshot_every=$3" parallel.loopback=yes \
            "output.directory=$folder" "${@:4}" >"$folder.log" 2>&1 ||
            verdict=FAILED status=1
        echo "$1 $tool: $verdict"
    done
}

check heat-2d heat2d 21 heat.cells=301x203 heat.boundary=periodic heat.initial=random
check heat-3d heat3d 5 heat.cells=70x45x33 heat.boundary=periodic
check lj kob_andersen 25 md.lattice_cells=6 md.thermostat=langevin md.rdf_every=20
check eam eam_copper 12 md.lattice_cells=5 md.precision=mixed md.thermostat=nose-hoover \
    md.rebuild_every=5
check eam-large eam_copper 4 md.lattice_cells=24 parallel.overlap=yes
check lj-staged lj_melt 25 md.lattice_cells=6 md.thermostat=nose-hoover parallel.gpu_aware=no
check lj-large lj_melt 12 md.lattice_cells=30 md.temperature=4 parallel.overlap=yes
check lj-large-chain lj_melt 6 md.lattice_cells=31 md.thermostat=nose-hoover parallel.overlap=yes
check sph-2d cavity 6 sph.spacing=0.04 sph.integrator=symplectic sph.precision=double
check sph-3d spheric2 40 sph.spacing=0.07 sph.precision=mixed tank.periodic=y \
    "fluid.reservoir.velocity=-3 3 0"
check heat-steady heat_sink 1
check heat-implicit bench/tealeaf_bm5 2 heat.cells=211x157 heat.spacing=0.05 heat.boundary=periodic
check heat-materials bench/heat_materials 19 heat.cells=301x203 heat.spacing=0.008
check sw silicon 12 md.lattice_cells=4 md.temperature=4000 md.thermostat=nose-hoover md.barostat=aniso
check tersoff bench/tersoff_1m 12 md.lattice_cells=5 md.lattice_constant=4.2 md.precision=mixed \
    md.dt=0.0002
check minimiser copper_vacancy 6
check floater floating_box 12 sph.spacing=0.02
check film floating_box 12 sph.spacing=0.02 obstacle.box.rotate=0 "obstacle.box.min=0.8 0" \
    "obstacle.box.max=1.2 0.2"
check sph-without-list floating_box 12 sph.spacing=0.02 sph.list_memory=0
check flume flume 12 sph.spacing=0.025
check column column 6 sph.spacing=0.02 sph.precision=double "fluid.floor.max=1.6 0.305 0.02"
check pipeline bench/pipeline 2 pipeline.cells=700x301 pipeline.edges=random
check sgemm bench/sgemm 1 sgemm.size=261
check sgemm-large-tiles bench/sgemm 1 sgemm.size=2203
check heat-plain heat3d 3 heat.cells=70x45x33 heat.boundary=periodic run.kernels=plain
check lj-plain lj_melt 12 md.lattice_cells=6 run.kernels=plain
check sph-plain cavity 3 sph.spacing=0.04 run.kernels=plain
check sgemm-plain bench/sgemm 1 sgemm.size=131 run.kernels=plain
exit "$status"
