#!/usr/bin/env bash
# Install what is missing, build for this machine, and run an input on it.
#
#   jobs/local.sh [INPUT.ini] [section.key=value ...] [options]
#
# It starts one rank per GPU, or one threaded rank on the CPU. MINIAPP_RANKS and MINIAPP_BACKEND
# (cpu, nvidia or amd) override its choices.
set -euo pipefail
# shellcheck source=jobs/setup.sh
. "$(dirname "$0")/setup.sh"

if [[ $# == 0 || $1 == -* || ($1 == *=* && ! -e $1) ]]; then
    set -- "$root/inputs/heat2d.ini" "$@"
fi

prepare_backend
build "$backend"

ranks=${MINIAPP_RANKS:-$gpus}
if ((ranks > 1)); then
    exec mpirun --allow-run-as-root --oversubscribe --bind-to none -n "$ranks" \
        "$root/build/$backend/miniapp" "$@"
fi
exec "$root/build/$backend/miniapp" "$@"
