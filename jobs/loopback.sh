#!/usr/bin/env bash
# What halos cost: periodic benchmarks on one rank, with their halos copied on the device, and then
# staged through the host: by the relay, as within a node, and in MPI's messages, as between nodes.
# Each way runs with and without overlap. It prints each rate and digest.
#
#   jobs/loopback.sh MINIAPP
set -euo pipefail
miniapp=${1:?give the path of miniapp}
inputs=$(dirname "$0")/../inputs/bench

compare() {
    local loopback shared overlap
    for way in "no no no" "yes yes yes" "yes yes no" "yes no yes" "yes no no"; do
        read -r loopback shared overlap <<<"$way"
        printf '%-12s loopback %-3s relay %-3s overlap %-3s  ' "$1" "$loopback" "$shared" "$overlap"
        "$miniapp" "$inputs/$1.ini" "${@:2}" parallel.gpu_aware=no "parallel.loopback=$loopback" \
            "parallel.shared_staging=$shared" "parallel.overlap=$overlap" \
            "output.directory=out/loopback/$1-$loopback-$shared-$overlap" --overwrite |
            grep -E '^(Rate|Digest):' | paste -s
    done
}

compare heat2d heat.boundary=periodic run.steps=1600
compare heat3d heat.boundary=periodic run.steps=200
compare lj_4m
compare dambreak_7m tank.periodic=y run.steps=150
