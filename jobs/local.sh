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

# On any signal from the terminal, mpirun kills its ranks within about a second, which is too soon
# for a large checkpoint. So it gets a session of its own, and ends only if this script does.
ranks=${MINIAPP_RANKS:-$gpus}
launcher=() at_once=KILL
if ((ranks > 1)); then
    launcher=(setsid setpriv --pdeathsig TERM)
    launcher+=(mpirun --allow-run-as-root --oversubscribe --bind-to none -n "$ranks")
    at_once=TERM
fi

log=$(mktemp)
trap 'rm -f "$log"' EXIT
exec 3> >(trap '' INT HUP TERM USR1 PIPE && exec tee "$log")
copier=$!

# In the background, so that a signal to this script can be passed on at once, and only once.
(trap '' INT HUP && exec "${launcher[@]}" "$root/build/$backend/miniapp" "$@" >&3) &
program=$!
exec 3>&-

# shellcheck disable=SC2317 # the traps call these two
send() { kill "-$1" "$program" 2>/dev/null || true; }

# Until the banner, a run has written nothing and has nothing to save.
interrupts=0
# shellcheck disable=SC2317
interrupt() {
    if ((interrupts++ == 0)) && grep -q '^Output:' "$log"; then
        send USR1
        (say "stopping with a checkpoint. Ctrl-C again ends at once.") || true
    else
        send "$at_once"
        exit 130
    fi
}
trap interrupt INT
trap 'send USR1' USR1 TERM HUP XCPU
while kill -0 $program 2>/dev/null; do wait $program || true; done
status=0
wait $program || status=$?
wait $copier || true # it fails if the terminal is gone
trap - INT TERM HUP

# The exit code is the run's, whatever becomes of the pictures.
if grep -q '^Digest:' "$log"; then
    lab plot -- "$(sed -n 's/^Output: *//p' "$log")" || say "there is no picture"
fi
exit $status
