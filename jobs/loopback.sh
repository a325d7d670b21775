#!/usr/bin/env bash
# What going parallel costs: periodic cases on one rank, first with their halos copied on the device,
# and then sent to that same rank as to seven neighbours. For each way of sending it prints the share
# of the rate that is left, and the microseconds added to a step. It fails if a digest differs.
#
#   jobs/loopback.sh MINIAPP [small | large] [WAY...]
#
# The ways are peer, peer+5 and peer+20 (microseconds of delay), ccl, relay and mpi. By default the
# small cases go all ways, and the large ones by peer and the relay.
set -euo pipefail
miniapp=${1:?give the path of miniapp}
sizes=${2:-small large}
inputs=$(dirname "$0")/../inputs/bench
declare -A keys_of=(
    [peer]="parallel.transport=peer"
    [peer+5]="parallel.transport=peer parallel.delay=5e-6"
    [peer+20]="parallel.transport=peer parallel.delay=20e-6"
    [ccl]="parallel.transport=ccl"
    [relay]="parallel.gpu_aware=no"
    [mpi]="parallel.gpu_aware=no parallel.shared_staging=no"
)

# measure FOLDER INPUT [KEY=VALUE...]: print the rate, the microseconds of a step, and the digest.
measure() {
    "$miniapp" "$inputs/$2.ini" "${@:3}" "output.directory=out/loopback/$1" --overwrite >/dev/null &&
        python3 -c '
import json, sys
run = json.load(open(sys.argv[1]))
print(run["rate"]["value"], 1e6 * run["timers"]["loop"]["max"] / run["step"], run["digest"])
' "out/loopback/$1/results.json"
}

# compare NAME INPUT [KEY=VALUE...]
compare() {
    local plain rate step digest way sent keys
    plain=$(measure "$1" "${@:2}")
    read -r rate step digest <<<"$plain"
    printf '%-14s %9.0f %8.1f' "$1" "$rate" "$step"
    for way in "${ways[@]}"; do
        read -ra keys <<<"${keys_of[$way]}"
        if ! sent=$(measure "$1-$way" "${@:2}" parallel.loopback=yes "${keys[@]}"); then
            printf ' %14s' failed
            continue
        fi
        [[ $sent == *" $digest" ]] || { echo " $way changes the digest" && exit 3; }
        awk -v plain="$step" '{ printf " %4.0f%% %+8.1f", 100 * plain / $2, $2 - plain }' <<<"$sent"
    done
    echo
}

small() {
    local periodic=heat.boundary=periodic
    compare heat-1024^2 heat2d $periodic heat.cells=1024x1024 run.steps=80000
    compare heat-2048^2 heat2d $periodic heat.cells=2048x2048 run.steps=48000
    compare heat-4096^2 heat2d $periodic heat.cells=4096x4096 run.steps=24000
    compare heat-192^3 heat3d $periodic heat.cells=192x192x192 run.steps=6000
    compare heat-384^3 heat3d $periodic heat.cells=384x384x384 run.steps=1200
    compare lj-32k lj_32k run.steps=10000
    compare lj-256k lj_256k run.steps=3000
    compare lj-1m lj_256k md.lattice_cells=64 run.steps=1000
    compare lj-32k-nh lj_32k md.rebuild_every=0 md.thermostat=nose-hoover run.steps=6000
    compare eam-32k eam_1m md.lattice_cells=20 run.steps=2000
    compare sph-0.009 dambreak_1m tank.periodic=y sph.spacing=0.009 run.steps=2000
    compare sph-0.0045 dambreak_1m tank.periodic=y run.steps=500
}

large() {
    compare heat2d heat2d heat.boundary=periodic run.steps=1600
    compare heat3d heat3d heat.boundary=periodic run.steps=200
    compare lj_4m lj_4m
    compare dambreak_7m dambreak_7m tank.periodic=y run.steps=150
}

for size in $sizes; do
    case $size in
    small) ways=(peer peer+5 peer+20 ccl relay mpi) ;;
    large) ways=(peer relay) ;;
    *) echo "'$size' is no size. Use small or large." >&2 && exit 2 ;;
    esac
    (($# < 3)) || ways=("${@:3}")
    printf '%-14s %9s %8s' case rate us/step
    printf ' %14s' "${ways[@]}"
    echo
    if [[ $size == small ]]; then small; else large; fi
done
