#!/usr/bin/env bash
# Strong and weak studies of the solvers on single-thread ranks of the CPU build, in one report.
#
#   jobs/cpu_studies.sh [FOLDER [RANKS...]]      out/cpu-studies and 1 2 4 8 16 by default
#
# It needs build/cpu/miniapp, or MINIAPP_EXE. The projections are fitted on up to four ranks, with
# their probe, and compared with the larger runs. Run it again to fill any gaps.
set -euo pipefail
# shellcheck source=jobs/setup.sh
. "$(dirname "$0")/setup.sh"

out=${1:-out/cpu-studies}
ranks=("${@:2}")
((${#ranks[@]})) || ranks=(1 2 4 8 16)
exe=${MINIAPP_EXE:-$root/build/cpu/miniapp}
launcher="mpirun --allow-run-as-root --oversubscribe --use-hwthread-cpus --bind-to none"
export OMP_NUM_THREADS=1

# study NAME MODE INPUT [section.key=value ...]. A failed run shows in the report and its exit code.
study() {
    lab study "$root/inputs/$3" "${@:4}" output.report_every=0 --mode "$2" --exe "$exe" \
        --launcher "$launcher" --ranks "${ranks[@]}" --repeats "$repeats" \
        --out "$out/$1-$2" --no-report || (($? == 1 || $? == 3))
}

[[ -e $out/probe.json ]] || $launcher -n 4 "$exe" --probe output.directory="$out"

# Round by round, so that a slow spell does not hit one study alone.
for repeats in 1 2 3; do
    study sph strong dambreak2d.ini sph.spacing=0.00028575 run.steps=18
    study md strong lj_melt.ini md.lattice_cells=20 run.steps=70
    study heat strong heat2d.ini heat.cells="3072 3072" run.steps=144
    study sph weak dambreak2d.ini sph.spacing=0.000714375 run.steps=20
    study md weak lj_melt.ini md.lattice_cells=10 run.steps=100
    study heat weak heat2d.ini heat.cells="1024 1024" run.steps=224
done
lab report "$out"/{heat,md,sph}-{strong,weak} --out "$out" --fit-up-to 4 --probe "$out/probe.json"
