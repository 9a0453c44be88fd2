#!/usr/bin/env bash
# What visbench capture records in capture.ini, against what the server itself reports and does.
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh

settings=(max_prepared_transactions=2 shared_buffers=200MB wal_level=logical wal_log_hints=on)
[ "$cluster_major" -lt 17 ] || settings+=(subtransaction_buffers=1024 multixact_member_buffers=64)
cluster_create main "${settings[@]}"
cluster_start main
sql main 'CREATE EXTENSION pageinspect' 'CREATE DATABASE elsewhere' 'CREATE TABLE t (id int)'

next_xid() {
    sql main 'SELECT pg_snapshot_xmax(pg_current_snapshot())'
}

xid_of_session() {
    sql main "SELECT backend_xid FROM pg_stat_activity WHERE pid = $session_pid"
}

# expect_horizon XID KEY=VALUE... deletes a row, captures, and has VACUUM say which horizon it uses.
expect_horizon() {
    local want=$1
    sql main 'INSERT INTO t VALUES (1)' 'DELETE FROM t'
    [ "$want" != next ] || want=$(next_xid)
    capture main t
    expect_facts horizon="$want" "${@:2}"
    sql main 'VACUUM (VERBOSE, TRUNCATE off) t' 2>"$scratch/vacuum"
    expect_text "$scratch/vacuum" "removable cutoff: $want,"
}

# A cache's shared memory is little more than its pages. For clog, each page also has 8 KiB of WAL positions.
buffer_counts() {
    local pair count
    capture main t
    for pair in 'transaction ^(Xact|transaction)$' 'subtransaction ^(Subtrans|subtransaction)$' \
        'multixact_offset ^(MultiXactOffset|multixact_offset)$' 'multixact_member ^(MultiXactMember|multixact_member)$'; do
        count=$(sed -n "s/^${pair% *}_buffers = //p" "$scratch/capture/capture.ini")
        [ "$(sql main "SELECT size / 8192.0 / $count BETWEEN 1 AND 1.03 OR name ~ '^(Xact|transaction)$'
                       AND size / 16384.0 / $count BETWEEN 1 AND 1.03
                       FROM pg_shmem_allocations WHERE name ~ '${pair#* }'")" = t ] ||
            fail "the server does not have $count ${pair% *} buffers"
    done
    expect_facts wal_log_hints=yes data_checksums="$(sql main 'SHOW data_checksums' | sed 's/on/yes/; s/off/no/')"
}

facts_of_the_table() {
    local toast
    sql main "CREATE TABLE parent (note text) WITH (autovacuum_freeze_max_age = '1e6',
              autovacuum_multixact_freeze_max_age = 2000000000)" 'ALTER TABLE parent ALTER note SET STORAGE EXTERNAL' \
        "INSERT INTO parent SELECT repeat('x', CASE WHEN i < 9 THEN 9000 ELSE 900 END) FROM generate_series(1, 99) i" \
        'CREATE TABLE child () INHERITS (parent)'
    toast=$(sql main "SELECT reltoastrelid::regclass FROM pg_class WHERE relname = 'parent'")
    capture main parent --blocks 1-2
    expect_facts kind=table has_children=yes freeze_max_age=1000000 multixact_freeze_max_age=400000000 \
        table_blocks="$(sql main "SELECT pg_relation_size('parent') / 8192")" \
        toast_blocks="$(sql main "SELECT pg_relation_size('$toast') / 8192")" \
        relfrozenxid="$(sql main "SELECT relfrozenxid FROM pg_class WHERE relname = 'parent'")" relminmxid=1
    capture main "$toast"
    expect_facts has_children=no toast_blocks=0 freeze_max_age=1000000
    capture main t
    expect_facts has_children=no toast_blocks=0 freeze_max_age=200000000
}

held_in_this_database() {
    local held
    expect_horizon next horizon_holder=none horizon_pid= horizon_xid= transaction=

    held=$(next_xid)
    open_session main 'BEGIN ISOLATION LEVEL REPEATABLE READ' SELECT
    expect_horizon "$held" horizon_holder=process horizon_pid="$session_pid" horizon_xid=
    end_sessions main

    # The reader's xmin only follows the writer.
    held=$(next_xid)
    sql main BEGIN 'SELECT pg_current_xact_id()' "PREPARE TRANSACTION 'secret name'" >/dev/null
    open_session main 'BEGIN ISOLATION LEVEL REPEATABLE READ' SELECT
    expect_horizon "$held" horizon_holder=prepared horizon_xid="$held" horizon_pid= transaction="$held prepared"
    ! grep -r secret "$scratch/capture" || fail "the capture holds a name"
    sql main "ROLLBACK PREPARED 'secret name'"
    end_sessions main
}

held_in_another_database() {
    local writer held
    open_session main '\connect elsewhere
        BEGIN' 'SELECT pg_current_xact_id()'
    writer=$session_pid held=$(xid_of_session)
    expect_horizon next horizon_holder=none

    capture main pg_database
    expect_facts horizon="$held" horizon_holder=process horizon_pid="$writer" horizon_xid="$held"

    open_session main 'BEGIN ISOLATION LEVEL REPEATABLE READ' SELECT
    expect_horizon "$held" horizon_holder=process horizon_pid="$session_pid"
    end_sessions main
}

running_transactions() {
    local plain overflowed savepoints=()
    for _ in {1..70}; do savepoints+=('SAVEPOINT s' 'INSERT INTO child VALUES (NULL)'); done
    open_session main BEGIN 'SELECT FROM parent FOR KEY SHARE'
    plain="$(xid_of_session) process $session_pid"
    open_session main BEGIN "${savepoints[@]}"
    overflowed="$(xid_of_session) process $session_pid"
    capture main t
    if [ "$cluster_major" -ge 16 ]; then
        expect_facts transaction="$overflowed overflowed"$'\n'"$plain not-overflowed"
    else
        expect_facts transaction="$plain"$'\n'"$overflowed"
    fi
    end_sessions main
}

deferred_cleanup() {
    configure main vacuum_defer_cleanup_age 20
    expect_horizon $(($(next_xid) + 2 - 20)) horizon_holder=deferral
    configure main vacuum_defer_cleanup_age 0
}

# A logical slot holds back only the catalogs. A standby that has gone leaves its feedback in its slot.
slots() {
    local held
    sql main "SELECT pg_create_logical_replication_slot('logical', 'pgoutput')" >/dev/null
    expect_horizon next horizon_holder=none
    capture main pg_am
    expect_facts horizon="$(sql main 'SELECT catalog_xmin FROM pg_replication_slots')" horizon_holder=slot
    sql main "SELECT pg_drop_replication_slot('logical')" "SELECT pg_create_physical_replication_slot('gone')" >/dev/null

    start_standby
    configure standby hot_standby_feedback on
    configure standby primary_slot_name gone
    await main 'SELECT xmin IS NOT NULL FROM pg_replication_slots'
    cluster_stop standby QUIT
    await main 'SELECT NOT active FROM pg_replication_slots'
    held=$(sql main 'SELECT xmin FROM pg_replication_slots')
    expect_horizon "$held" horizon_holder=slot horizon_pid=

    configure main max_slot_wal_keep_size 0
    sql main 'SELECT pg_switch_wal()' CHECKPOINT 'SELECT pg_switch_wal()' CHECKPOINT >/dev/null
    await main "SELECT wal_status = 'lost' AND xmin IS NOT NULL FROM pg_replication_slots"
    expect_horizon next horizon_holder=none
}

buffer_counts
facts_of_the_table
held_in_this_database
held_in_another_database
running_transactions
[ "$cluster_major" != 15 ] || deferred_cleanup
slots
