#!/usr/bin/env bash
# visbench capture on a standby: it must not hold up replay, nor copy logs that are stale.
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh

# With no limit on the delay, replay that waits for capture waits until a test times out.
cluster_create main max_prepared_transactions=1 max_standby_streaming_delay=-1 checkpoint_timeout=1h \
    bgwriter_lru_maxpages=0 wal_receiver_status_interval=1
cluster_start main
sql main 'CREATE EXTENSION pageinspect' 'CREATE TABLE plain AS SELECT generate_series(1, 1000) AS id' \
    'CREATE TABLE churn AS SELECT 0 AS n'
create_slow_table main
start_standby
standby=$(cluster_conninfo standby)

# The last commit flushes the WAL of the vacuum.
remove_rows() {
    sql main 'UPDATE churn SET n = n + 1' 'VACUUM (TRUNCATE off) churn' 'UPDATE churn SET n = n + 1'
}

make_restartpoint() {
    sql main CHECKPOINT
    await_replay
    sql standby CHECKPOINT
}

start_waiting_capture() {
    await_replay
    start_capture "$standby" "$@" --standby-wait 100
    until grep -q 'Run CHECKPOINT on the primary' "$scratch/capture.err"; do
        kill -0 "$capture_pid" || fail "capture did not wait: $(cat "$scratch/capture.err")"
        sleep 0.02
    done
}

finish_waiting_capture() {
    sql main CHECKPOINT
    wait "$capture_pid" || fail "$(cat "$scratch/capture.err")"
}

# Without a scan, nothing else would notice stale logs.
expect_stale_logs() {
    await_replay
    start_capture "$standby" plain --no-scan --standby-wait 0
    expect_capture_to_fail 'stale on disk.* CHECKPOINT on the primary'
}

an_idle_standby_needs_no_wait() {
    make_restartpoint
    capture standby plain --standby-wait 0
    expect_rows standby plain
    expect_facts horizon= horizon_holder=
}

# On a loaded host the writer may pause, so that capture starts and then gives way. Hence the tries.
a_busy_standby_without_feedback_is_refused() {
    local writer
    rm -r "$scratch/capture"
    echo 'UPDATE churn SET n = n + 1' >"$scratch/writes"
    "$cluster_bin/pgbench" --no-vacuum --rate 200 --time 100 --file "$scratch/writes" "$(cluster_conninfo main)" \
        >/dev/null 2>&1 &
    writer=$!
    await standby 'SELECT n > 5 FROM churn'
    for _ in 1 2 3 4 5; do
        "$VISBENCH" capture -d "$standby" slow -o "$scratch/capture" 2>"$scratch/err" && fail "capture went ahead"
        expect_text "$scratch/err" 'hot_standby_feedback'
        ! grep -q 'busy replaying' "$scratch/err" || break
    done
    kill "$writer"
    wait "$writer" || true
    expect_text "$scratch/err" 'busy replaying'
    await main "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'pgbench'"
    await_replay
}

gives_way_to_the_removal_of_rows() {
    start_slow_capture standby
    remove_rows
    expect_capture_to_fail 'gave way to WAL replay.* hot_standby_feedback'
    await_replay
}

holds_nothing_while_it_waits() {
    sql main 'DELETE FROM plain WHERE id = 1'
    start_waiting_capture plain
    sql standby 'SELECT ctid FROM plain' >"$scratch/rows"
    remove_rows
    sql main BEGIN 'LOCK plain' 'DELETE FROM plain WHERE id = 2' COMMIT
    await_replay
    finish_waiting_capture
    "$VISBENCH" visible "$scratch/capture" | cmp - "$scratch/rows" || fail "the capture has other rows"
}

# The checkpoint's next XID is still the standby's, although a transaction has committed since.
waits_for_an_older_transaction() {
    sql main BEGIN 'DELETE FROM plain WHERE id = 3' "PREPARE TRANSACTION 'older'" 'DELETE FROM plain WHERE id = 4'
    make_restartpoint
    sql main "COMMIT PREPARED 'older'"
    expect_stale_logs
    start_waiting_capture plain
    finish_waiting_capture
    expect_rows standby plain
}

# With this max_wal_size a new WAL file starts a restartpoint, which then spreads its writes over minutes.
a_restartpoint_under_way_does_not_count() {
    make_restartpoint
    sql main CHECKPOINT 'CREATE TABLE dirty WITH (fillfactor = 10) AS SELECT generate_series(1, 20000)'
    await_replay
    configure standby max_wal_size 32MB
    sql main 'SELECT pg_switch_wal()' 'UPDATE churn SET n = 0' >/dev/null
    await standby "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'CheckpointWriteDelay'"
    sql main 'DELETE FROM plain WHERE id = 5'
    expect_stale_logs
}

# Feedback protects rows, but not against a lock.
gives_way_to_a_replayed_lock() {
    start_slow_capture standby
    sql main BEGIN 'LOCK slow' COMMIT
    expect_capture_to_fail 'gave way to WAL replay, process [0-9]+, which needs an exclusive lock on public.slow'
    await_replay
}

feedback_holds_the_horizon() {
    local held sender
    open_session standby 'BEGIN ISOLATION LEVEL REPEATABLE READ' SELECT
    held=$(sql standby "SELECT backend_xmin FROM pg_stat_activity WHERE pid = $session_pid")
    sql main 'DELETE FROM plain WHERE id = 6'
    await main "SELECT backend_xmin = '$held' FROM pg_stat_replication"
    sender=$(sql main 'SELECT pid FROM pg_stat_replication')
    capture main plain
    expect_facts horizon="$held" horizon_holder=standby horizon_pid="$sender"

    sql main 'DELETE FROM plain WHERE id = 7'
    make_restartpoint
    capture standby plain
    expect_facts horizon="$held" horizon_holder=process horizon_pid="$session_pid"
    end_sessions standby
}

an_idle_standby_needs_no_wait
a_busy_standby_without_feedback_is_refused
gives_way_to_the_removal_of_rows
holds_nothing_while_it_waits
waits_for_an_older_transaction
a_restartpoint_under_way_does_not_count
configure standby hot_standby_feedback on
gives_way_to_a_replayed_lock
feedback_holds_the_horizon
