#!/usr/bin/env bash
# Install what is missing, build for this machine, and run the tests.
#
#   tests/run.sh [quick | full | faults | long] [CMAKE_OPTION...]
#
# The default tier is full. MINIAPP_BACKEND (cpu, nvidia, amd, sanitize for the CPU under ASan and
# UBSan, or wave32 or wave64 for the GPU kernels on the host) overrides the choice of build.
set -euo pipefail
# shellcheck source=jobs/setup.sh
. "$(dirname "$0")/../jobs/setup.sh"

tier=${1:-full}
if [[ ! $tier =~ ^(quick|full|faults|long)$ ]]; then
    say "'$tier' is not a tier. Use quick, full, faults or long."
    exit 2
fi

need_test_tools
prepare_backend
[[ $backend != wave* ]] || build cpu # to compare with
build "$backend" -DMINIAPP_TESTS=ON "-DPython3_EXECUTABLE=$(test_python)" "${@:2}"
ctest --test-dir "$root/build/$backend" --label-regex "$tier" --no-tests=error --output-on-failure
# CTest shows no output of a test that passes, and so hides what was skipped.
grep -hE '^SKIPPED|^[0-9]+ (passed|skipped)' "$root/build/$backend/Testing/Temporary/LastTest.log"
