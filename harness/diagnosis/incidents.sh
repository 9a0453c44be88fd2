# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154 # SQL has dollar quotes, and cluster.sh sets cluster_root
# Stages the incidents that inspect has to explain, for scripts/calibrate-inspect and the tests.
# Each leaves the table t in the cluster `main`. Source harness/postgres/cluster.sh first.

declare -A session_pids=()
session_pipes=()

# on_main STATEMENT... runs each statement in one session.
on_main() {
    cluster_psql main "${@/#/--command=}"
}

# incidents_start [SETTING=VALUE...]
incidents_start() {
    cluster_create main max_prepared_transactions=512 checkpoint_timeout=1d \
        max_wal_size=4GB max_parallel_workers_per_gather=0 jit=off client_min_messages=warning "$@"
    cluster_start main
    on_main 'CREATE EXTENSION pageinspect' 'CREATE TABLE other (n int)' '
        -- Updates each batch of t in a transaction of its own, and uses up `gap` more XIDs after it.
        CREATE PROCEDURE update_batches(gap int) LANGUAGE plpgsql AS $$
        BEGIN
            FOR chosen IN 0 .. (SELECT max(batch) FROM t) LOOP
                UPDATE t SET n = n + 1 WHERE batch = chosen;
                COMMIT;
                FOR i IN 1 .. gap LOOP
                    PERFORM pg_current_xact_id();
                    COMMIT;
                END LOOP;
            END LOOP;
        END $$'
}

# session_open NAME SQL [CLUSTER] leaves a session idle in a transaction that has run the SQL.
session_open() {
    local pipe client cluster=${3:-main}
    exec {pipe}> >(cluster_psql "$cluster" >/dev/null 2>>"$cluster_root/sessions.log")
    client=$!
    session_pipes+=("$pipe")
    echo "BEGIN; $2; SET application_name = '$1';" >&"$pipe"
    session_pids[$1]=
    while [ -z "${session_pids[$1]}" ]; do
        kill -0 $client 2>/dev/null || cluster_fail 1 "session $1 failed: $(tail -n 5 "$cluster_root/sessions.log")"
        sleep 0.02
        session_pids[$1]=$(cluster_psql "$cluster" --command \
            "SELECT pid FROM pg_stat_activity WHERE application_name = '$1'")
    done
}

# end_transactions PIDS XIDS ends sessions and rolls back prepared transactions. Each is an SQL condition.
end_transactions() {
    cluster_psql main >/dev/null <<END
SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE $1;
SELECT format('ROLLBACK PREPARED %L', gid) FROM pg_prepared_xacts WHERE $2 \gexec
END
}

incident_clear() {
    local pipe
    end_transactions "backend_type = 'client backend' AND pid <> pg_backend_pid()" true
    for pipe in "${session_pipes[@]}"; do exec {pipe}>&-; done
    session_pipes=()
    on_main 'DROP TABLE IF EXISTS t, child CASCADE'
}

# follow_advice TEXT does what a cause's text says. Of two alternatives, it takes the first.
follow_advice() {
    local text=${1%%; or *} pids xids
    pids=$(grep -oP 'process \K\d+' <<<"$text" | paste -sd,) || true
    xids=$(grep -oP 'prepared transaction with XID \K\d+' <<<"$text" | paste -sd,) || true
    end_transactions "pid IN (${pids:-0})" "transaction::text::int8 IN (${xids:-0})"
    if [[ $text == *'VACUUM FULL'* ]]; then
        on_main 'VACUUM FULL t'
    elif [[ $text == *'run VACUUM'* ]]; then
        on_main 'VACUUM t'
    fi
}

# rows FIRST LAST [BATCHES] is an INSERT of 128-byte rows, which belong to batches at random.
rows() {
    echo "INSERT INTO t SELECT id, abs(hashint4(id) % ${3:-1}), 0, '' FROM generate_series($1, $2) id"
}

# create_table ROWS [BATCHES]
create_table() {
    on_main 'CREATE TABLE t (id int, batch int, n int, filler char(84))' "$(rows 1 "$1" "${2:-1}")"
    [ $# = 1 ] || on_main 'CREATE INDEX ON t (batch)'
}

# A snapshot lists only the XIDs before the newest one that has ended.
end_one_transaction() {
    on_main 'INSERT INTO other VALUES (0)'
}

open_reader() {
    session_open reader 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT FROM other'
}

open_savepoints() {
    session_open savepoints "$(printf 'SAVEPOINT s; INSERT INTO other VALUES (0); RELEASE s; %.0s' {1..70})"
    end_one_transaction
}

# prepare_transactions COUNT SQL
prepare_transactions() {
    seq "$1" | sed "s/.*/BEGIN; $2; PREPARE TRANSACTION '&';/" | cluster_psql main >/dev/null
    end_one_transaction
}

# shellcheck disable=SC2034 # for the caller
incidents=(queue locker savepoints writers loader sparse emptied)

# A queue behind an open transaction. No scan has yet hinted the deletions.
stage_queue() {
    open_reader
    create_table 201000
    on_main 'DELETE FROM t WHERE id <= 200000'
}

# Rows updated under a foreign key's lock, beside an overflowed snapshot whose pg_subtrans fits its buffers.
stage_locker() {
    create_table 100000 50000
    on_main 'ALTER TABLE t ADD PRIMARY KEY (id)' 'CREATE TABLE child (id int REFERENCES t)' 'ANALYZE t'
    session_open locker 'INSERT INTO child SELECT id FROM t'
    on_main 'CALL update_batches(0)'
    open_savepoints
}

# An overflowed snapshot whose window is 100 pages of pg_subtrans.
stage_savepoints() {
    create_table 100000 2000
    open_savepoints
    on_main 'ANALYZE t' 'CALL update_batches(100)'
}

# Rows inserted since one old transaction began, beside 500 newer writers and some older dead rows.
stage_writers() {
    create_table 0
    on_main BEGIN "$(rows 1 150000)" ROLLBACK
    session_open oldest 'INSERT INTO other VALUES (0)'
    on_main "$(rows 1 200000)"
    prepare_transactions 500 'INSERT INTO other VALUES (0)'
}

# A load that has not committed, after a smaller one that failed.
stage_loader() {
    create_table 10000
    on_main BEGIN "$(rows 1 100000)" ROLLBACK
    session_open loader "$(rows 1 500000)"
}

# 95% free space, with a row left on every page.
stage_sparse() {
    create_table 400000
    on_main 'DELETE FROM t WHERE id % 20 <> 0' 'VACUUM t'
}

# The table's end was deleted, and a scan has pruned it.
stage_emptied() {
    create_table 400000
    on_main 'DELETE FROM t WHERE id > 10000' 'SELECT count(*) FROM t' >/dev/null
}
