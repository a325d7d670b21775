# shellcheck shell=bash
# Where CI keeps the programs that Debian lacks.
tools=${MINIAPP_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/miniapp-ci}

# conda_tools NAME PACKAGE...: install into $tools/NAME, once.
conda_tools() {
    [[ -e $tools/$1/installed ]] && return
    micromamba create -y -q -p "$tools/$1" -c conda-forge "${@:2}" >/dev/null
    touch "$tools/$1/installed"
}
