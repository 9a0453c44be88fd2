# shellcheck shell=bash
# Sourced by the tests that need a server. Their first argument is its pg_config.
# shellcheck source=tests/lib.sh
source tests/lib.sh
# shellcheck source=harness/postgres/cluster.sh
source harness/postgres/cluster.sh
trap 'clusters_remove; rm -rf "$scratch"' EXIT
clusters_prepare "$1"

# sql CLUSTER STATEMENT... runs each statement in one session.
sql() {
    local statement arguments=()
    for statement in "${@:2}"; do arguments+=(--command "$statement"); done
    cluster_psql "$1" "${arguments[@]}"
}

# await CLUSTER QUERY waits for the query to give true.
await() {
    local deadline=$((SECONDS + 60))
    until [ "$(sql "$1" "$2")" = t ]; do
        [ $SECONDS -lt $deadline ] || fail "still not true: $2"
        sleep 0.05
    done
}

# capture CLUSTER TABLE [OPTION...] replaces $scratch/capture.
capture() {
    rm -rf "$scratch/capture"
    expect_status 0 "$VISBENCH" capture -d "$(cluster_conninfo "$1")" "$2" -o "$scratch/capture" "${@:3}"
}

# expect_rows CLUSTER FROM-CLAUSE holds the last capture against what psql sees.
expect_rows() {
    sql "$1" "SELECT ctid FROM $2 ORDER BY ctid" >"$scratch/want"
    cmp "$scratch/want" "$scratch/capture/expected.ctid" || fail "expected.ctid is not the rows of $2"
    "$VISBENCH" visible "$scratch/capture" | cmp "$scratch/want" - || fail "visible is not the rows of $2"
}
