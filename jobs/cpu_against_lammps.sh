#!/usr/bin/env bash
# The 32,000-atom melt on one core, in miniapp and in LAMMPS with its OPT package, by turns.
#
#   jobs/cpu_against_lammps.sh MINIAPP
set -euo pipefail
miniapp=${1:?give the path of the cpu build of miniapp}
export OMP_NUM_THREADS=1
atoms=32000 steps=300
run=("$miniapp" "$(dirname "$0")/../inputs/bench/lj_32k.ini" output.directory=out/against-lammps)
run+=(--overwrite)

# rate NAME PATTERN: from the loop's seconds, which both programs print as a line's fourth word.
rate() {
    awk -v name="$1" -v line="$2" -v work=$((atoms * steps)) \
        '$0 ~ line { printf "%-8s%.2f Matom-steps/s\n", name, work / $4 / 1e6 }'
}

"${run[@]}" run.steps=0 md.write_data=yes >/dev/null
mv out/against-lammps/{final,start}.data
for _ in 1 2 3 4 5; do
    "${run[@]}" "run.steps=$steps" | rate miniapp '^loop '
    lmp -sf opt -log none <<LAMMPS | rate LAMMPS '^Loop time'
pair_style lj/cut 2.5
read_data out/against-lammps/start.data
pair_coeff * * 1 1
neighbor 0.3 bin
neigh_modify every 20 delay 0 check no
fix move all nve
run $steps
LAMMPS
done
