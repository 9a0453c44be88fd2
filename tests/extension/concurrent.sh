#!/usr/bin/env bash
# Under concurrent writers, on a primary and a standby and across wraparound, visscan gives the server's rows.
# VISSCAN_SEED and VISSCAN_TURNS choose another run, or a longer one.
# shellcheck source=tests/extension/visscan.sh
source tests/extension/visscan.sh

seed=${VISSCAN_SEED:-1} turns=${VISSCAN_TURNS:-60}
echo "seed $seed"

cluster_create main "shared_preload_libraries='$visscan'" visscan.verify=on max_prepared_transactions=10 \
    hot_standby_feedback=on max_standby_streaming_delay=-1 parallel_setup_cost=0 min_parallel_table_scan_size=0 \
    synchronous_commit=off wal_writer_delay=20ms max_parallel_workers_per_gather=0 log_min_messages=error jit=off
set_checksums main enable

# run_clients CLUSTER ONLY_READ PGBENCH_OPTION... adds their notices to $scratch/CLUSTER.
run_clients() {
    PGOPTIONS='-c visscan.report=on' "$cluster_bin/pgbench" --no-vacuum --file tests/extension/concurrent.pgbench \
        --define "only_read=$2" --random-seed $((seed++)) "${@:3}" "$(cluster_conninfo "$1")" >>"$scratch/$1" 2>&1 ||
        fail "on $1: $(grep -v NOTICE "$scratch/$1")"
}

# The standby is read for as long as the primary is written, and once more.
run_both() {
    local writers
    run_clients main 0 --client 6 --transactions "$turns" &
    writers=$!
    while kill -0 $writers 2>/dev/null; do run_clients standby 1 --transactions 10; done
    wait $writers
    sql main CHECKPOINT
    await_replay
    run_clients standby 1 --transactions 10
}

# hold SAVEPOINTS leaves a transaction open, on rows that no client changes.
hold() {
    sql main BEGIN "SELECT change(7), change_in_savepoints(7, $1)" "PREPARE TRANSACTION 'held'" >/dev/null
}

# A turn takes about 20 XIDs, so the wrap comes during the second run.
start_at_xid $((2 ** 32 - turns * 6 * 30))
cluster_psql main --file tests/extension/concurrent.sql
start_standby

run_both
# Now every snapshot is overflowed, and its window grows across the wrap.
hold 130
run_both
# The transaction commits under snapshots that list it.
(sleep 0.3 && sql main "COMMIT PREPARED 'held'") &
run_both
wait $!
hold 10
run_both
sql main "ROLLBACK PREPARED 'held'" CHECKPOINT
await_replay

for cluster in standby main; do
    expect_text "$scratch/$cluster" 'compared across the wrap'
    expect_text "$scratch/$cluster" 'kernel judged [1-9].* [1-9][0-9]* tuples were left.*; [1-9][0-9]* rows'
    [ -z "$(sql $cluster 'TABLE wrong_hints' "SELECT * FROM verify_heapam('t')" \
        "SELECT bt_index_check('t_pkey', heapallindexed => true)" | tee "$scratch/out")" ] ||
        fail "$cluster is damaged: $(head "$scratch/out")"
    cluster_stop $cluster INT
    cluster_tool pg_checksums --check "$cluster_root/$cluster"
    ! grep -E 'ERROR|PANIC' "$cluster_root/$cluster.log" || fail "see the log of $cluster, above"
done
