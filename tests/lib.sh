# shellcheck shell=bash
# Sourced by script tests: a scratch directory and assertions.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

# expect_status STATUS COMMAND... keeps the command's output in $scratch/out and $scratch/err.
expect_status() {
    local want=$1 got=0
    shift
    "$@" >"$scratch/out" 2>"$scratch/err" || got=$?
    [ "$got" = "$want" ] || fail "$* exited $got, not $want: $(cat "$scratch/err")"
}

# expect_text FILE REGEX
expect_text() {
    grep -Eq -- "$2" "$1" || fail "no match for '$2' in: $(head -c 2000 "$1")"
}

# expect_refusal REGEX COMMAND... wants exit status 2, a matching message and no output.
expect_refusal() {
    local pattern=$1
    shift
    expect_status 2 "$@"
    expect_text "$scratch/err" "$pattern"
    [ ! -s "$scratch/out" ] || fail "$* printed results although it refused its input"
}
