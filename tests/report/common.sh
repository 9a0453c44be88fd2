# shellcheck shell=bash
# Sourced by the report tests.
# shellcheck source=tests/lib.sh
source tests/lib.sh

export fixture=$PWD/tests/report/fixtures/version-1.json
export hostile=$'=1+1 `touch ran` <script>a_b</script> "q" \'; x\n|*@y \\ %s&#x0;'
cd "$scratch" || exit

# made_up NAME NOISE_SEED CPUS ARCHITECTURE TIME_FACTOR writes NAME.json and its table, NAME.txt.
made_up() {
    "$BUILD_DIR/tests/report/made_up" "$1.json" "${@:2}" >"$1.txt"
}

# holds FILE JQ_TEST
holds() {
    jq --exit-status "$2" "$1" >/dev/null || fail "$1 does not satisfy $2"
}

# lacks REGEX FILE...
lacks() {
    if grep -Eil -- "$@"; then fail "those files hold '$1'"; fi
}

fits_an_email() {
    LC_ALL=C lacks '.{101}|[^ -~]| $|\b(nan|inf)\b' "$@"
}
