# shellcheck shell=bash
# Functions that the scripts in jobs, tests and .ci share. Source this file; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$PATH:/usr/local/cuda/bin:${ROCM_PATH:-/opt/rocm}/bin
missing=()
interpreter=

say() { echo "miniapp: $*" >&2; }
has() { command -v "$1" >/dev/null; }
has_header() { cc -E -include "$1" -x c /dev/null >/dev/null 2>&1; }

# need PACKAGE COMMAND...: the package is missing unless the command succeeds. Asking for the thing
# itself, and not for its package, accepts what came from modules or conda.
need() { "${@:2}" || missing+=("$1"); }

# What cannot be installed is left to CMake, which fetches the small libraries and names the rest.
install_missing() {
    local wanted=("${missing[@]}") known=() as_root=() package
    missing=()
    ((${#wanted[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    if ! has apt-get || ! has "${as_root[0]:-apt-get}"; then
        say "missing, and cannot be installed here: ${wanted[*]}"
        return 0
    fi
    say "installing with apt-get: ${wanted[*]}"
    "${as_root[@]}" apt-get update -qq || say "going on with the package lists as they are"
    for package in "${wanted[@]}"; do
        if apt-get install --simulate "$package" >/dev/null 2>&1; then
            known+=("$package")
        else
            say "this system has no package $package"
        fi
    done
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${known[@]}" >&2 ||
        say "the installation failed; trying to build with what is here"
}

# One line per GPU that a driver really shows, with its architecture: 90, or gfx90a.
nvidia_gpus() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2/p' || true
}

amd_gpus() {
    [[ -e /dev/kfd ]] || return 0
    awk '$1 == "gfx_target_version" && $2 > 0 {
        printf "gfx%d%d%x\n", $2 / 10000, $2 / 100 % 100, $2 % 100
    }' /sys/class/kfd/kfd/topology/nodes/*/properties
}

need_backend() {
    has c++ && has make || missing+=(build-essential)
    need cmake has cmake
    need git has git
    need ca-certificates test -d /etc/ssl/certs
    need libopenmpi-dev has mpicc
    need openmpi-bin has mpirun
    need libhdf5-openmpi-dev has h5pcc
    need libinih-dev has_header ini.h
    need libjansson-dev has_header jansson.h
    case $1 in
    cpu | sanitize)
        need librandom123-dev has_header Random123/philox.h
        ;;
    wave32 | wave64)
        need_backend cpu
        need libboost-context-dev compgen -G '/usr/lib/*/libboost_context.so' >/dev/null
        need librocrand-dev test -d /usr/include/rocrand
        ;;
    nvidia)
        need nvidia-cuda-toolkit has nvcc
        need libhiprand-dev test -d /usr/include/hiprand
        ;;
    amd)
        [[ -d ${ROCM_PATH:-/opt/rocm}/include/hiprand ]] && return
        need hipcc has hipcc
        need libamdhip64-dev test -d /usr/include/hip
        need libhiprand-dev test -d /usr/include/hiprand
        need librocrand-dev test -d /usr/include/rocrand
        need rocm-device-libs has hipcc
        ;;
    esac
}

# Set `backend`, `gpus` (their number) and `gpu_arch`, and install what that back end needs.
# MINIAPP_BACKEND overrides the choice.
prepare_backend() {
    local found=() compiler=cc
    backend=${MINIAPP_BACKEND:-}
    [[ $backend || -z $(nvidia_gpus) ]] || backend=nvidia
    [[ $backend || -z $(amd_gpus) ]] || backend=amd
    backend=${backend:-cpu}
    case $backend in
    nvidia) compiler=nvcc && mapfile -t found < <(nvidia_gpus) ;;
    amd) compiler=hipcc && mapfile -t found < <(amd_gpus) ;;
    esac
    need_backend "$backend"
    install_missing
    if [[ $compiler != cc && -z ${MINIAPP_BACKEND:-} ]] && ! has $compiler; then
        say "there is a GPU but no $compiler, so this will be a CPU build"
        MINIAPP_BACKEND=cpu prepare_backend
        return
    fi

    # shellcheck disable=SC2034  # for the scripts that source this one
    gpus=${#found[@]}
    gpu_arch=$(printf '%s\n' "${found[@]}" | sort -u | paste -sd ';')
    # A GPU that is newer than the toolkit runs the default build's PTX.
    if [[ $backend == nvidia && $(nvcc --list-gpu-code) != *"sm_$gpu_arch"* ]]; then
        gpu_arch=
    fi
}

# build PRESET [CMAKE_OPTION...]
build() {
    say "building in build/$1"
    cmake -S "$root" --preset "$1" --log-level=WARNING ${gpu_arch:+"-DMINIAPP_GPU_ARCH=$gpu_arch"} \
        "${@:2}" >/dev/null
    GNUMAKEFLAGS=--no-print-directory cmake --build "$root/build/$1" --parallel "$(nproc)" >&2
}

# python_with MODULES: the first Python that has them.
python_with() {
    local python
    for python in python3 /usr/bin/python3; do
        "$python" -c "import $1" 2>/dev/null && command -v "$python" && return
    done
    return 1
}

test_python() { python_with 'h5py, matplotlib, numpy, pytest, xdist'; }
lab_python() { python_with 'h5py, numpy, matplotlib'; }
need_lab() { lab_python >/dev/null || missing+=(python3-h5py python3-numpy python3-matplotlib); }

# miniapp-lab, from this checkout.
lab() {
    [[ ${interpreter:=$(lab_python)} ]] ||
        { say "no Python here has h5py, NumPy and matplotlib" && return 1; }
    PYTHONPATH=$root/postprocess${PYTHONPATH:+:$PYTHONPATH} "$interpreter" -m miniapp_lab "$@"
}

has_module() { "$(test_python || echo false)" -c "import $1" 2>/dev/null; }

need_test_tools() {
    need libcmocka-dev test -f /usr/include/cmocka.h
    test_python >/dev/null ||
        missing+=(python3-h5py python3-matplotlib python3-numpy python3-pytest python3-pytest-xdist)
    # Tests that need these are skipped without them.
    need lammps has lmp
    need lammps-data test -d "${LAMMPS_POTENTIALS:-/usr/share/lammps/potentials}"
    need strace has strace
    need locales test -d /usr/share/i18n/charmaps
    need python3-mdanalysis has_module MDAnalysis
    need python3-ase has_module ase
    need python3-pip has_module pip
    need python3-setuptools has_module setuptools
    need python3-wheel has_module wheel
}
