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

# open_session CLUSTER STATEMENT... leaves a session idle after the statements, and sets session_pid.
sessions_opened=0
open_session() {
    local input name=session-$((++sessions_opened))
    exec {input}> >(cluster_psql "$1" >/dev/null)
    printf '%s;\n' "${@:2}" "SET application_name = '$name'" >&"$input"
    await "$1" "SELECT count(*) = 1 FROM pg_stat_activity WHERE application_name = '$name' AND state LIKE 'idle%'"
    # shellcheck disable=SC2034 # for the caller
    session_pid=$(sql "$1" "SELECT pid FROM pg_stat_activity WHERE application_name = '$name'")
}

end_sessions() {
    local ours="FROM pg_stat_activity WHERE application_name LIKE 'session-%'"
    sql "$1" "SELECT pg_terminate_backend(pid) $ours" >/dev/null
    await "$1" "SELECT count(*) = 0 $ours"
}

# configure CLUSTER SETTING VALUE
configure() {
    sql "$1" "ALTER SYSTEM SET $2 = '$3'" 'SELECT pg_reload_conf()' >/dev/null
    await "$1" "SELECT current_setting('$2') = '$3'"
}

# Makes the table `slow`, and has pageinspect read it as a slow disk would: a capture of it takes a minute.
create_slow_table() {
    sql "$1" 'CREATE TABLE slow (id int) WITH (fillfactor = 10)' 'INSERT INTO slow SELECT generate_series(1, 44000)' \
        "CREATE OR REPLACE FUNCTION get_raw_page(text, int8) RETURNS bytea LANGUAGE sql AS \$\$
             SELECT pg_sleep(0.03) WHERE \$1 LIKE '%.slow'; SELECT public.get_raw_page(\$1, 'main', \$2) \$\$"
}

# start_capture CONNINFO TABLE [OPTION...] sets capture_pid.
start_capture() {
    rm -rf "$scratch/capture"
    "$VISBENCH" capture -d "$1" "$2" -o "$scratch/capture" "${@:3}" >/dev/null 2>"$scratch/capture.err" &
    capture_pid=$!
}

# start_slow_capture CLUSTER [CONNINFO] returns once it is reading pages.
start_slow_capture() {
    start_capture "${2:-$(cluster_conninfo "$1")}" slow
    await "$1" "SELECT count(*) = 1 FROM pg_stat_activity WHERE application_name = 'visbench' AND wait_event = 'PgSleep'"
}

# expect_capture_to_fail REGEX waits for the capture that was started.
expect_capture_to_fail() {
    local status=0
    wait "$capture_pid" || status=$?
    [ $status = 1 ] || fail "capture exited $status, not 1: $(cat "$scratch/capture.err")"
    expect_text "$scratch/capture.err" "$1"
    [ -z "$(find "$scratch" -maxdepth 1 -type d -name 'capture*')" ] || fail "a failed capture left files"
}

# expect_facts KEY=VALUE... checks the last capture's capture.ini. An empty value means that the key is absent.
expect_facts() {
    local fact ini=$scratch/capture/capture.ini
    for fact; do
        [ "$(sed -n "s/^${fact%%=*} = //p" "$ini")" = "${fact#*=}" ] || fail "expected $fact in: $(cat "$ini")"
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
    await standby "SELECT count(*) = 1 FROM pg_stat_wal_receiver WHERE status = 'streaming'"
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
