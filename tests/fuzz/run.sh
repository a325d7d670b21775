#!/usr/bin/env bash
# Fuzz the readers with libFuzzer, under ASan and UBSan, one after the other.
#
#   tests/fuzz/run.sh [SECONDS_EACH [ini | field | data | eam | stl | xyz | triplets | table ...]]
#
# It needs clang-15 with its sanitizers and libomp-15-dev, or another clang in CC. It stops at the
# first finding, which stays in build/fuzz/READER beside the corpus.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$here/../../build/fuzz
seconds=${1:-300}
readers=("${@:2}")
((${#readers[@]} > 0)) || readers=(ini field data eam stl xyz triplets table)

CC=${CC:-clang-15} cmake -S "$here" -B "$build"
cmake --build "$build"

for reader in "${readers[@]}"; do
    mkdir -p "$build/$reader/corpus"
    cd "$build/$reader"
    if [[ $reader == ini ]]; then
        for input in "$here"/../../inputs/*.ini; do
            grep -v '^#' "$input" | tr -d / >"corpus/${input##*/}"
        done
        # The fuzzer cannot guess the names of keys.
        grep -ohE '"[a-z]+\.[A-Za-z_.]+"' "$here"/../../src/{run,workloads/*}/keys.c |
            sed -E 's/.*\.(.*)"/"\\x0a\1="/' | sort -u >keys
        options=(-dict=keys)
    else
        cp "$here/seeds/$reader"/* corpus
        options=()
    fi
    # held.c looks for our leaks, and those of MPI are not wanted.
    FUZZ_READER=$reader ASAN_OPTIONS=detect_leaks=0 "$build/fuzz" corpus "${options[@]}" \
        -max_total_time="$seconds" -max_len=4096 -timeout=60 -close_fd_mask=1 -print_final_stats=1
done
