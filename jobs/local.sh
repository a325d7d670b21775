#!/usr/bin/env bash
# Install what is missing, build for this machine, run an input on it, and draw the result.
#
#   jobs/local.sh [INPUT.ini] [section.key=value ...] [options]
#
# It starts one rank per GPU, or one threaded rank on the CPU. MINIAPP_RANKS and MINIAPP_BACKEND
# (cpu, nvidia or amd) override its choices.
set -euo pipefail
# shellcheck source=jobs/setup.sh
. "$(dirname "$0")/setup.sh"

if [[ $# == 0 ]]; then
    set -- "$root/inputs/heat2d.ini" output.snapshot_every=500
elif [[ $1 == -* || ($1 == *=* && ! -e $1) ]]; then
    set -- "$root/inputs/heat2d.ini" "$@"
fi

need_lab
prepare_backend
build "$backend"

ranks=${MINIAPP_RANKS:-$gpus}
launcher=()
((ranks <= 1)) || launcher=(mpirun --allow-run-as-root --oversubscribe --bind-to none -n "$ranks")

log=$(mktemp)
trap 'rm -f "$log"' EXIT
exec 3> >(trap '' INT TERM USR1 && exec tee "$log")
copier=$!

# In the background, so that a signal to this script can be passed on at once.
(trap - INT && exec "${launcher[@]}" "$root/build/$backend/miniapp" "$@" >&3) &
program=$!
exec 3>&-
trap 'kill -USR1 $program' USR1
trap 'kill -TERM $program' TERM
while kill -0 $program 2>/dev/null; do wait $program || true; done
status=0
wait $program || status=$?
wait $copier

# The exit code is the run's, whatever becomes of the pictures.
if grep -q '^Digest:' "$log"; then
    lab plot -- "$(sed -n 's/^Output: *//p' "$log")" || say "there is no picture"
fi
exit $status
