#!/usr/bin/env bash
# About 32,000 atoms on one core, in miniapp and in LAMMPS with its OPT package, by turns.
#
#   jobs/cpu_against_lammps.sh MINIAPP [lj | eam | sw | tersoff] [TURNS]
set -euo pipefail
miniapp=${1:?give the path of the cpu build of miniapp}
potential=${2:-lj} turns=${3:-5}
inputs=$(dirname "$0")/../inputs
export OMP_NUM_THREADS=1

units=metal atoms=32768 cells=16 steps=100 dt=0.001 skin=1 rebuilds='every 1 check yes'
style=$potential coefficients="\"$inputs/potentials/silicon.$potential\" Si" input=${potential}_1m
case $potential in
lj)
    units=lj atoms=32000 cells=20 steps=300 dt=0.005 skin=0.3 rebuilds='every 20 check no'
    style='lj/cut 2.5' coefficients='1 1' input=lj_32k
    ;;
eam)
    atoms=32000 cells=20 dt=0.005
    style=eam/alloy coefficients="\"$inputs/potentials/copper.eam.alloy\" Cu"
    ;;
sw | tersoff) ;;
*)
    echo "'$potential' is not a potential. Use lj, eam, sw or tersoff." >&2
    exit 2
    ;;
esac
run=("$miniapp" "$inputs/bench/$input.ini" "md.lattice_cells=$cells" --overwrite)
run+=(output.directory=out/against-lammps)

# rate NAME PATTERN: from the loop's seconds, which both programs print as a line's fourth word.
rate() {
    awk -v name="$1" -v line="$2" -v work=$((atoms * steps)) \
        '$0 ~ line { printf "%-8s%.3f Matom-steps/s\n", name, work / $4 / 1e6 }'
}

"${run[@]}" run.steps=0 md.write_data=yes >/dev/null
mv out/against-lammps/{final,start}.data
for ((turn = 0; turn < turns; turn++)); do
    "${run[@]}" "run.steps=$steps" | rate miniapp '^loop '
    lmp -sf opt -log none <<LAMMPS | rate LAMMPS '^Loop time'
units $units
pair_style $style
read_data out/against-lammps/start.data
pair_coeff * * $coefficients
neighbor $skin bin
neigh_modify delay 0 $rebuilds
timestep $dt
fix move all nve
run $steps
LAMMPS
done
