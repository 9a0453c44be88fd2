#!/usr/bin/env bash
# Every page kernel against a server under random writes. Arguments: pg_config, the module.
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh

module=$2
seed=${VISBENCH_TEST_SEED:-1}
echo "PostgreSQL $cluster_major, VISBENCH_TEST_SEED=$seed"
settings=(max_prepared_transactions=20 hot_standby_feedback=on max_standby_streaming_delay=-1)
kernels=$("$VISBENCH" list --json | jq -r '.suites[] | select(.name == "page") | .kernels[]
    | select(.available and (.role | IN("ceiling", "interface") | not)) | .name')
grep -qx auto <<<"$kernels" || fail "no page kernels are listed"

open_bank() {
    cluster_psql "$1" --file tests/postgres/bank.sql
    cluster_admit_module "$1" "$module"
}

# start_tellers CLUSTER TRANSACTIONS LONG_PERCENT: the long transactions have more than 64 savepoints.
start_tellers() {
    seed=$((seed + 1))
    "$cluster_bin/pgbench" --no-vacuum --client 4 --transactions "$2" --define long_percent="$3" \
        --random-seed "$seed" --file tests/postgres/teller.pgbench "$(cluster_conninfo "$1")" \
        >"$scratch/tellers" 2>&1 &
    tellers=$!
}

finish_tellers() {
    wait "$tellers" || fail "pgbench failed: $(cat "$scratch/tellers")"
}

# leave_running CLUSTER NAME STEPS. The commit afterwards brings the transaction inside snapshots' windows.
leave_running() {
    sql "$1" BEGIN "SELECT steps($((seed + $3)), $3)" "PREPARE TRANSACTION '$2'" 'SELECT steps(0, 9)' >/dev/null
}

expect_kernels_agree() {
    local kernel
    [ -s "$scratch/capture/expected.ctid" ] || fail "the server saw no rows"
    for kernel in $kernels; do
        "$VISBENCH" visible "$scratch/capture" --kernel "$kernel" | cmp - "$scratch/capture/expected.ctid" ||
            fail "$kernel disagrees with the server"
    done
}

# With no writers, psql can give a second opinion, and the module can compare hints.
check_at_rest() {
    sql "$1" "SELECT visbench_check_table('bank')" >/dev/null
    capture "$1" bank
    expect_rows "$1" bank
    expect_kernels_agree
}

busy() {
    start_tellers "$1" 200 2
    for _ in 1 2 3 4 5; do
        capture "$1" bank
        expect_kernels_agree
    done
    finish_tellers
    leave_running "$1" long 200
    check_at_rest "$1"
    expect_text "$scratch/capture/snapshot" '^sof:1'
    [ -n "$(ls "$scratch/capture/pg_multixact/members")" ] || fail "the workload made no multixact"

    end_prepared "$1"
    leave_running "$1" short 40
    check_at_rest "$1"
    expect_text "$scratch/capture/snapshot" '^sxp:'
}

crash() {
    start_tellers main 100000 2
    sql main BEGIN 'INSERT INTO bank SELECT generate_series(5001, 5300)' 'DELETE FROM bank WHERE id > 5200' \
        'SELECT pg_sleep(600)' >/dev/null 2>&1 &
    await main "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    sql main 'INSERT INTO bank VALUES (0)'
    cluster_stop main QUIT
    wait "$tellers" $! || true
    cluster_start main
    capture main bank
    expect_rows main bank
    expect_kernels_agree
    check_at_rest main
}

own_transaction() {
    cluster_psql main --set seed="$seed" --file tests/postgres/own.sql >/dev/null
}

standby() {
    end_prepared main
    start_standby
    start_tellers main 100 0
    finish_tellers
    leave_running main short 30
    await_replay
    expect_status 1 "$VISBENCH" capture -d "$(cluster_conninfo standby)" bank -o "$scratch/stale" --standby-wait 0
    expect_text "$scratch/err" 'CHECKPOINT on the primary'
    [ -z "$(find "$scratch" -name 'stale*')" ] || fail "a failed capture left files"

    capture_standby bank || fail "$(cat "$scratch/err")"
    expect_text "$scratch/capture/snapshot" '^rec:1'
    expect_text "$scratch/capture/snapshot" '^sxp:'
    expect_rows standby bank
    expect_kernels_agree
    # The module is for the cluster that it was put in, and not for a copy.
    expect_status 1 sql standby "SELECT visbench_check_table('bank')"
    expect_text "$scratch/err" 'throwaway'

    # Older minor releases export an overflowed standby snapshot without its running XIDs.
    leave_running main long 200
    await_replay
    sql standby "SELECT pg_read_file('pg_snapshots/' || pg_export_snapshot())" >"$scratch/exported"
    expect_text "$scratch/exported" '^sof:1'
    if grep -q '^sxcnt:' "$scratch/exported"; then
        capture_standby bank || fail "$(cat "$scratch/err")"
        expect_text "$scratch/capture/snapshot" '^sof:1'
        expect_rows standby bank
        expect_kernels_agree
    else
        ! capture_standby bank || fail "a snapshot without its running XIDs was captured"
        expect_text "$scratch/err" 'lost its running XIDs'
    fi

    # The module takes the snapshot from the backend's memory, where every release has it whole.
    printf %s "$cluster_root/standby" >"$cluster_root/standby/visbench-throwaway"
    [ "$(sql standby "SELECT visbench_check_table('bank')")" = "$(sql standby 'SELECT count(*) FROM bank')" ] ||
        fail "the kernels disagree with the standby under an overflowed snapshot"
}

# XIDs, multixact IDs and member indexes all start just short of 2^32.
wraparound() {
    local start=$((2 ** 32 - 1500)) segment
    cluster_create wrap "${settings[@]}"
    cluster_start wrap
    sql wrap 'VACUUM FREEZE'
    cluster_stop wrap INT
    cluster_tool pg_resetwal -x $start -u $start -m $((start + 1400)),$((start + 1400)) -O $((start + 1200)) \
        "$cluster_root/wrap"
    for segment in pg_xact/0FFF pg_multixact/offsets/FFFF pg_multixact/members/14078; do
        cluster_as_owner truncate --size 256K "$cluster_root/wrap/$segment"
    done
    cluster_start wrap
    # This moves the catalogs' frozen XIDs along, with a warning for each.
    sql wrap 'SET client_min_messages = error' 'VACUUM FREEZE'
    open_bank wrap
    leave_running wrap 'before the wrap' 20
    busy wrap
    for segment in pg_xact/{0FFF,0000} pg_multixact/offsets/0000; do
        [ -s "$scratch/capture/$segment" ] || fail "the capture does not span the wrap: no $segment"
    done
}

cluster_create main "${settings[@]}"
cluster_start main
open_bank main
busy main
own_transaction
crash
standby
wraparound
