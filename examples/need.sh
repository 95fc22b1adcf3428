# shellcheck shell=bash
# Sourced by the set-up scripts.

CORES=$(getconf _NPROCESSORS_ONLN)

# `need PACKAGE TEST ...` installs each Debian or Ubuntu package whose test fails, and says what it
# does. On other systems it names what is missing, and fails.
need() {
    local missing=() as_root=()
    while (($#)); do
        eval "$2" >/dev/null 2>&1 || missing+=("$1")
        shift 2
    done
    if ((${#missing[@]} == 0)); then
        echo "Nothing to install."
        return
    fi
    if ! command -v apt-get >/dev/null; then
        echo "Install what Debian calls ${missing[*]}, and run this again." \
            "On macOS, start with: xcode-select --install; brew install cmake gnuplot" >&2
        return 1
    fi
    echo "Installing what is missing: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# shellcheck disable=SC2034
TO_BUILD_AND_PLOT=(
    gcc 'command -v cc'
    libc6-dev 'echo "#include <stdio.h>" | cc -E -'
    make 'command -v make'
    cmake 'command -v cmake'
    gnuplot-nox 'command -v gnuplot'
)
