#!/usr/bin/env bash
# Strong and weak studies of the solvers on single-thread ranks of the CPU build, in one report.
#
#   jobs/cpu_studies.sh [FOLDER [RANKS...]]      out/cpu-studies and 1 2 4 8 16 by default
#
# It needs build/cpu/miniapp, or MINIAPP_EXE. The projections are fitted on up to four ranks and
# compared with the larger runs. FOLDER.tar.gz gets everything; run it again to fill any gaps.
set -euo pipefail
# shellcheck source=jobs/setup.sh
. "$(dirname "$0")/setup.sh"

out=${1:-out/cpu-studies}
out=${out%/}
ranks=("${@:2}")
((${#ranks[@]})) || ranks=(1 2 4 8 16)
exe=${MINIAPP_EXE:-$root/build/cpu/miniapp}
launcher=${MINIAPP_LAUNCHER:-mpirun --allow-run-as-root --oversubscribe --bind-to none}
export OMP_NUM_THREADS=1
status=0
studies=()

# study NAME MODE INPUT [section.key=value ...]
study() {
    studies+=("$out/$1-$2")
    lab study "$root/inputs/$3" "${@:4}" output.report_every=0 --mode "$2" --exe "$exe" \
        --launcher "$launcher" --ranks "${ranks[@]}" --repeats "${MINIAPP_REPEATS:-3}" \
        --out "$out/$1-$2" --no-report || status=$?
}

study heat strong heat2d.ini heat.cells="4096 4096" run.steps=160
study heat weak heat2d.ini heat.cells="1024 1024" run.steps=480
study md strong lj_melt.ini md.lattice_cells=32 run.steps=40
study md weak lj_melt.ini md.lattice_cells=12 run.steps=160

lab report "${studies[@]}" --out "$out" --fit-up-to 4 || status=$?
tar -czf "$out.tar.gz" -C "$(dirname "$out")" "$(basename "$out")"
say "everything is in $out.tar.gz"
exit $status
