# shellcheck shell=bash
# Sourced by each CLI test, whose argument is the build folder. Tests run in a scratch folder.
set -uo pipefail
BUILD=$(realpath "$1")
ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
PATH=$BUILD:$PATH
SCRATCH=$(mktemp -d)
cd "$SCRATCH" || exit 1
touch .passed .failed # files, as checks also run inside pipelines

# A library that was built with AddressSanitizer needs its runtime loaded first.
python3() { LD_PRELOAD=$(ldd "$BUILD/libtdpredict.so" | awk '/libasan/ { print $3 }') ASAN_OPTIONS=detect_leaks=0 /usr/bin/python3 "$@"; }
export -f python3
export BUILD

finish() {
    local status=$? passed failed
    passed=$(wc -l <"$SCRATCH/.passed") failed=$(wc -l <"$SCRATCH/.failed")
    rm -rf "$SCRATCH"
    echo "$passed passed, $failed failed"
    exit $((status || failed || !passed))
}
trap finish EXIT

pass() { echo >>"$SCRATCH/.passed"; }
fail() {
    echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
    echo >>"$SCRATCH/.failed"
}

command_not_found_handle() { fail "no command $1"; }

holds() { if "$@"; then pass; else fail "$*"; fi; }
equal() { if [[ -n $1 && $1 == "$2" ]]; then pass; else fail "got '$1', not '$2'"; fi; }

# near ACTUAL EXPECTED [TOLERANCE], for numbers or lists of them. Anything else, such as nan, fails.
near() {
    if awk -v got="$(xargs <<<"$1")" -v wanted="$2" -v tolerance="${3:-1e-6}" 'BEGIN {
        n = split(got, a, " ")
        if (n == 0 || n != split(wanted, b, " ")) exit 1
        for (i = 1; i <= n; i++)
            if (a[i] !~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/ || (a[i] - b[i]) ^ 2 > tolerance ^ 2) exit 1
    }'; then pass; else fail "got $(xargs <<<"$1"), not $2 within ${3:-1e-6}"; fi
}

# column N [CONDITION]: that column of the CSV on stdin, in the rows where the awk condition holds.
column() { awk -F, "NR > 1 && (${2:-1}) { print \$$1 }"; }

# refused STATUS WORDS ARGUMENTS...: that status, no data, and one line that holds the words.
refused() {
    local status=0
    timeout 60 tdpredict "${@:3}" >"$SCRATCH/.out" 2>"$SCRATCH/.err" || status=$?
    if [[ $status == "$1" && ! -s $SCRATCH/.out && $(wc -l <"$SCRATCH/.err") == 1 ]] &&
        grep -qF -- "$2" "$SCRATCH/.err"; then pass; else fail "status $status: $(head -c 600 "$SCRATCH/.err")"; fi
}

# table NAME ROWS...: writes a transition table.
table() { printf '%s\n' state,action,next_state,probability,reward "${@:2}" >"$1"; }

# put NAME ROWS: writes a file, with a line for each word.
put() { tr ' ' '\n' <<<"$2" >"$1"; }
# gives VALUES ARGUMENTS...: a log gives them from a file, and also from a pipe, which is read once.
gives() {
    near "$(tdpredict "${@:2}" | column 2)" "$1"
    # shellcheck disable=SC2002
    [[ $2 != fit ]] || near "$(cat "$3" | tdpredict fit - "${@:4}" | column 2)" "$1"
}

# last [N]: the last column, or the one N before it, where names before it may hold commas.
last() { awk -F, -v back="${1:-0}" 'NR > 1 { print $(NF - back) }'; }
