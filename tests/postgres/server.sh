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

end_prepared() {
    cluster_psql "$1" <<<"SELECT format('COMMIT PREPARED %L', gid) FROM pg_prepared_xacts \\gexec"
}

# Starts the cluster `standby`, which follows `main`.
start_standby() {
    cluster_tool pg_basebackup --dbname "$(cluster_conninfo main)" --pgdata "$cluster_root/standby" \
        --write-recovery-conf --checkpoint fast --no-sync
    cluster_start standby
    sql standby CHECKPOINT
}

await_replay() {
    await standby "SELECT pg_last_wal_replay_lsn() >= '$(sql main 'SELECT pg_current_wal_flush_lsn()')'"
}

# capture_standby TABLE replaces $scratch/capture, while the primary makes the checkpoints that this needs.
capture_standby() {
    sql main 'SELECT pg_switch_wal()' >/dev/null
    await_replay
    rm -rf "$scratch/capture"
    "$VISBENCH" capture -d "$(cluster_conninfo standby)" "$1" -o "$scratch/capture" >/dev/null 2>"$scratch/err" &
    while kill -0 $! 2>/dev/null; do sql main CHECKPOINT 'SELECT pg_sleep(0.2)' >/dev/null; done
    wait $!
}
