#!/usr/bin/env bash
# Poisson's equation on one core, in miniapp and in hypre (Debian's libhypre-dev), by turns.
# Rates are millions of unknowns per second of the processor, without the set-up.
#
#   jobs/cpu_against_hypre.sh MINIAPP
set -euo pipefail
miniapp=${1:?give the path of the cpu build of miniapp}
export OMP_NUM_THREADS=1
jobs=$(dirname "$0") hypre=$(mktemp) TIMEFORMAT=%U
trap 'rm -f "$hypre"' EXIT
mpicc -O2 -I/usr/include/hypre "$jobs/hypre_poisson.c" -o "$hypre" -lHYPRE

# seconds DIMS CELLS SOLVES
seconds() {
    { time "$miniapp" "$jobs/../inputs/bench/poisson$1d.ini" "heat.cells=$2" "run.steps=$3" \
        output.directory=out/against-hypre --overwrite >/dev/null; } 2>&1
}

# compare DIMS SIDE CELLS
compare() {
    few=$(seconds "$1" "$3" 1) many=$(seconds "$1" "$3" 11)
    awk "BEGIN { printf \"$3: miniapp %.2f; hypre \", 10 * $2 ^ $1 / ($many - $few) / 1e6 }"
    "$hypre" "$1" "$2"
}

for _ in 1 2 3; do
    compare 2 1024 1024x1024
    compare 3 128 128x128x128
done
