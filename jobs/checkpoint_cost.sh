#!/usr/bin/env bash
# What a checkpoint of three benchmarks costs on one GPU: how long the steps stop, and how fast it is
# written, behind the steps and without them, beside what dd reaches in the same folder. Each case
# writes three; the last is in the foreground. It needs 7 GiB in FOLDER, and leaves nothing there.
#
#   jobs/checkpoint_cost.sh MINIAPP [FOLDER]
set -euo pipefail
miniapp=${1:?give the path of miniapp}
inputs=$(dirname "$0")/../inputs/bench
mkdir -p "${2:-out}"
folder=$(mktemp -d "${2:-out}/checkpoint-cost-XXXXXX")
trap 'rm -rf "$folder"' EXIT

disk=$(LC_ALL=C dd if=/dev/zero of="$folder/dd" bs=8M count=256 conv=fsync 2>&1 |
    awk '/copied/ { print $1 / $(NF - 3) / 1e6 }')
rm "$folder/dd"
printf 'dd with fsync: %.0f MB/s\n' "$disk"

# measure CASE STEPS_BETWEEN_CHECKPOINTS
measure() {
    "$miniapp" "$inputs/$1.ini" "checkpoint.every=$2" "run.steps=$((3 * $2))" checkpoint.keep=1 \
        "output.directory=$folder/$1" >"$folder/log"
    python3 - "$1" "$disk" "$folder/$1/results.json" <<'END'
import json, sys
name, disk, results = sys.argv[1], float(sys.argv[2]), json.load(open(sys.argv[3]))
writes = results["writes"]
speed = writes["bytes"] / writes["seconds"] / 1e6
print(f"{name:12} {writes['bytes'] / writes['count'] / 2**20:5.0f} MiB"
      f"  steps stop for {writes['longest_stop']:.3f} s"
      f"  written at {speed:.0f} MB/s, {speed / disk:.0%} of dd"
      f"  ({writes['in_background']} of {writes['count']} in the background,"
      f" set-up {results['timers']['setup']['max']:.1f} s,"
      f" {results['rate']['value']:.0f} {results['rate']['unit']})")
END
    rm -r "${folder:?}/$1"
}

measure heat2d 32000
measure lj_4m 1200
measure dambreak_7m 400
