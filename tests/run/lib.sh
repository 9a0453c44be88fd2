# shellcheck shell=bash
# For tests of `visbench run`.
# shellcheck source=tests/lib.sh
. tests/lib.sh

result=$scratch/result.json
# shellcheck disable=SC2034 # used by the scripts that source this
small=(--quick --repetitions 1 --filter 'machine/(latency|stream)-16k/')

# expect_result JQ-CONDITION [FILE]
expect_result() {
    jq -e "$1" "${2:-$result}" >/dev/null || fail "not true of the result: $1"
}

# Prints the CPUs that this shell may use, one a line.
allowed_cpus() {
    local range
    sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status | tr , '\n' | while read -r range; do
        seq "${range%-*}" "${range#*-}"
    done
}
