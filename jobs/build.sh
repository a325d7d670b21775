#!/usr/bin/env bash
# Install what is missing, and build for this machine, or for the preset in MINIAPP_BACKEND.
#
#   jobs/build.sh [CMAKE_OPTION...]
set -euo pipefail
# shellcheck source=jobs/setup.sh
. "$(dirname "$0")/setup.sh"

prepare_backend
build "$backend" "$@"
