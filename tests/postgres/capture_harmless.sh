#!/usr/bin/env bash
# visbench capture must not get in the way of a server's other clients, nor leave anything behind for them.
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh

cluster_create main max_prepared_transactions=1 wal_log_hints=on
cluster_start main
main=$(cluster_conninfo main)
sql main 'CREATE EXTENSION pageinspect' 'CREATE TABLE plain AS SELECT generate_series(1, 1000) AS id' \
    'CREATE TABLE queued (id int)' 'CREATE TABLE indexed (id int UNIQUE)'
create_slow_table main

await_no_capture() {
    await main "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'visbench' AND state <> 'idle'"
}

no_scan_leaves_the_table_as_it_was() {
    local before start
    local pages="SELECT md5(string_agg(get_raw_page('unread', block), '')) FROM generate_series(0, 9) block"
    sql main 'CREATE TABLE unread (id int PRIMARY KEY)' 'INSERT INTO unread SELECT generate_series(1, 20000)' \
        'DELETE FROM unread WHERE id % 3 = 0' CHECKPOINT
    before=$(sql main "$pages")
    start=$(sql main 'SELECT pg_current_wal_insert_lsn()')
    capture main unread --no-scan
    expect_text "$scratch/out" 'not checked against the server'
    expect_facts scanned=no
    [ ! -e "$scratch/capture/expected.ctid" ] || fail "--no-scan wrote expected.ctid"
    [ "$(sql main "$pages")" = "$before" ] || fail "--no-scan changed the table"
    [ "$(sql main "SELECT max((page_header(get_raw_page('unread', block))).lsn) <= '$start'
                   FROM generate_series(0, pg_relation_size('unread') / 8192 - 1) block")" = t ] ||
        fail "--no-scan wrote pages to WAL"
    "$VISBENCH" visible "$scratch/capture" >"$scratch/unscanned"

    capture main unread
    expect_facts scanned=yes
    cmp "$scratch/unscanned" "$scratch/capture/expected.ctid" || fail "--no-scan gave other rows"
    [ "$(sql main "$pages")" != "$before" ] || fail "even a scan leaves these pages alone"
}

# The three captures wait side by side.
gives_up_on_a_locked_table() {
    local table waiter pids=()
    sql main BEGIN 'LOCK plain' "PREPARE TRANSACTION 'forgotten'"
    open_session main BEGIN 'TABLE queued' 'REINDEX INDEX indexed_id_key'
    sql main 'TRUNCATE queued' &
    await main 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted'
    waiter=$(sql main 'SELECT pid FROM pg_locks WHERE NOT granted')
    for table in plain queued indexed; do
        timeout 30 "$VISBENCH" capture -d "$main" $table -o "$scratch/$table" 2>"$scratch/$table.err" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do expect_status 1 wait "$pid"; done
    expect_text "$scratch/plain.err" "gave up.* prepared transaction 'forgotten' holds an exclusive lock on public.plain"
    expect_text "$scratch/queued.err" "gave up.* process $waiter is waiting for an exclusive lock on public.queued"
    expect_text "$scratch/indexed.err" "gave up.* process $session_pid holds .* on public.indexed_id_key"
    sql main "ROLLBACK PREPARED 'forgotten'"
    end_sessions main
}

# Its snapshot must come after the rewrite that it waited for.
outlasts_a_short_lock() {
    sql main BEGIN 'TRUNCATE queued' 'INSERT INTO queued VALUES (1), (2)' "PREPARE TRANSACTION 'short'"
    start_capture "$main" queued
    until grep -q Capturing "$scratch/capture.err"; do sleep 0.02; done
    sql main "COMMIT PREPARED 'short'"
    wait "$capture_pid" || fail "$(cat "$scratch/capture.err")"
    expect_rows main queued
}

gives_way_to_an_exclusive_lock() {
    local pid
    start_slow_capture main
    pid=$(sql main "SET lock_timeout = '20s'" BEGIN 'TRUNCATE slow' ROLLBACK 'SELECT pg_backend_pid()')
    expect_capture_to_fail "gave way to process $pid, which needs an exclusive lock on public.slow"
}

# Swapping two schemas takes no lock on their tables.
notices_that_the_name_has_moved() {
    sql main 'CREATE SCHEMA live' 'CREATE SCHEMA next' 'CREATE TABLE live.slow WITH (fillfactor = 10) AS TABLE slow LIMIT 1700' \
        'CREATE TABLE next.slow WITH (fillfactor = 10) AS TABLE live.slow'
    start_capture "$main" live.slow --no-scan
    await main "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    sql main 'ALTER SCHEMA live RENAME TO retired; ALTER SCHEMA next RENAME TO live'
    expect_capture_to_fail 'replaced or renamed'
}

holds_no_lock_during_its_checkpoint() {
    local checkpointer
    checkpointer=$(sql main "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
    kill -STOP "$checkpointer"
    start_capture "$main" plain
    await main "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'CheckpointStart'"
    sql main "SELECT count(*) FROM pg_locks WHERE locktype = 'relation' AND pid <> pg_backend_pid()" >"$scratch/locks"
    kill -CONT "$checkpointer"
    wait "$capture_pid" || fail "$(cat "$scratch/capture.err")"
    expect_text "$scratch/locks" '^0$'
}

a_suspended_capture_loses_its_lock() {
    start_slow_capture main
    kill -STOP "$capture_pid"
    sql main "SET lock_timeout = '30s'" BEGIN 'LOCK slow' ROLLBACK || kill -KILL "$capture_pid"
    kill -CONT "$capture_pid"
    expect_capture_to_fail 'timeout|closed the connection'
}

an_interrupt_leaves_nothing() {
    start_slow_capture main
    kill -INT "$capture_pid"
    expect_capture_to_fail interrupted
    await_no_capture
}

# With one server connection in the pool, the next client gets the very session that capture used.
leaves_nothing_in_a_pooled_session() {
    local directory=$cluster_root/pool.run before pooler
    local state="SELECT pg_backend_pid(), string_agg(name || '=' || setting, ',' ORDER BY name),
        (SELECT count(*) FROM pg_prepared_statements) FROM pg_settings"
    sql main 'CREATE SCHEMA shop' 'CREATE TABLE shop.orders AS SELECT 1' \
        'ALTER ROLE visbench SET search_path = shop, public' "ALTER ROLE visbench SET statement_timeout = '99s'"
    cluster_as_owner mkdir "$directory"
    echo '"visbench" ""' >"$directory/users"
    printf '%s\n' '[databases]' "postgres = host=$cluster_root/main.run port=5432" '[pgbouncer]' \
        "unix_socket_dir = $directory" 'listen_port = 5432' 'auth_type = trust' "auth_file = $directory/users" \
        'pool_mode = transaction' 'default_pool_size = 1' >"$directory/ini"
    chmod a+r "$directory/users" "$directory/ini"
    PATH=$PATH:/usr/sbin env --chdir=/ setpriv "${cluster_owner[@]}" --pdeathsig KILL -- pgbouncer "$directory/ini" \
        >"$scratch/pool.log" 2>&1 &
    pooler=$!
    until [ -S "$directory/.s.PGSQL.5432" ] && before=$(sql pool "$state"); do
        kill -0 "$pooler" || fail "pgbouncer did not start: $(cat "$scratch/pool.log")"
        sleep 0.05
    done

    capture pool orders
    expect_rows pool orders
    [ "$(sql pool "$state")" = "$before" ] || fail "a capture changed the pooled session"
    expect_refusal 'has only' "$VISBENCH" capture -d "$(cluster_conninfo pool)" orders -o "$scratch/no" --blocks 5-6
    [ "$(sql pool "$state")" = "$before" ] || fail "a refused capture changed the pooled session"

    start_slow_capture main "$(cluster_conninfo pool)"
    sql main "SET lock_timeout = '20s'" BEGIN 'LOCK slow' ROLLBACK
    expect_capture_to_fail 'gave way to process'
    [ "$(sql pool "$state")" = "$before" ] || fail "giving way changed the pooled session"

    start_slow_capture main "$(cluster_conninfo pool)"
    kill -INT "$capture_pid"
    expect_capture_to_fail interrupted
    await_no_capture
    [ "$(sql pool "$state" | cut -d '|' -f 2-)" = "${before#*|}" ] || fail "an interrupt changed the pool's settings"
    kill "$pooler"
}

no_scan_leaves_the_table_as_it_was
gives_up_on_a_locked_table
outlasts_a_short_lock
gives_way_to_an_exclusive_lock
notices_that_the_name_has_moved
holds_no_lock_during_its_checkpoint
a_suspended_capture_loses_its_lock
an_interrupt_leaves_nothing
leaves_nothing_in_a_pooled_session
