#!/usr/bin/env bash
# With visscan, each kind of query gives the server's own rows, EXPLAIN ANALYZE, statistics and hints.
# shellcheck source=tests/extension/visscan.sh
source tests/extension/visscan.sh

cluster_create main "shared_preload_libraries='$visscan'" visscan.report=on visscan.verify=on shared_buffers=1MB \
    max_prepared_transactions=2 max_parallel_workers_per_gather=0 max_worker_processes=16 max_parallel_workers=16
cluster_start main
expect_status 0 cluster_psql main --file tests/extension/tables.sql

statistics='SELECT relname, seq_scan, seq_tup_read FROM pg_stat_xact_user_tables WHERE seq_scan > 0 ORDER BY 1'
parallel='SET max_parallel_workers_per_gather = 2; SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0'
# The workers then do all the reading, so that the leader's statistics do not vary.
in_workers="$parallel; SET parallel_leader_participation = off"

# same_session USE STATEMENT... runs them in a transaction in each mode, and rolls it back.
same_session() {
    local setting
    for setting in mode=off mode=server verify=off mode=auto; do
        expect_status 0 sql main "SET visscan.$setting" BEGIN "${@:2}" 'SET visscan.mode = off' "$statistics" ROLLBACK
        [ $setting != mode=off ] || cp "$scratch/out" "$scratch/want"
        diff "$scratch/want" "$scratch/out" >&2 || fail "with $setting, this differs: ${*:2}"
        case $setting in
        mode=off) expect_use unused "${@:2}" ;;
        mode=server) ! grep 'kernel judged [1-9]' "$scratch/err" || fail "the kernel ran in server mode" ;;
        esac
    done
    expect_use "$@"
}

# same USE QUERY [SETUP]
same() {
    same_session "$1" "${3:-SELECT}" "$2" "EXPLAIN (ANALYZE, COSTS off, TIMING off, SUMMARY off, BUFFERS off) $2"
}

counts() {
    same counted 'SELECT count(*) FROM t'
    same counted 'SELECT count(*), count(*) + 1 FROM t HAVING count(*) > 5'
    same counted 'SELECT count(*) FROM frozen'
    same counted 'SELECT count(*) FROM no_columns'
    same counted 'SELECT count(*) FROM unlogged'
    same counted 'SELECT count(*) FROM temporary' 'CREATE TEMP TABLE temporary AS TABLE parts'
    same counted 'SELECT count(*) FROM parts'
    same counted 'SELECT count(*) FROM (SELECT id FROM t UNION ALL SELECT 1 UNION ALL SELECT id FROM t WHERE n = 1) u'
    same counted 'SELECT i, (SELECT count(*) + i FROM t) FROM generate_series(1, 3) i'
    same counted 'SELECT count(*) FROM t' 'SET jit_above_cost = 0'
    same kernel 'SELECT count(*) FROM all_dead'
    same unused 'SELECT count(*) FROM empty'
}

aggregates_that_need_each_row() {
    same kernel 'SELECT count(*) FROM t WHERE n = 1'
    same kernel 'SELECT count(*) FILTER (WHERE n = 1) FROM t'
    same kernel 'SELECT count(DISTINCT n) FROM t'
    same kernel 'SELECT count(nullif(n, 1)) FROM t'
    same kernel 'SELECT count(*), sum(id) FROM t'
    same kernel 'SELECT count_from_1000(*) FROM t'
    same kernel 'SELECT n, count(*) FROM t GROUP BY n ORDER BY n'
    same kernel 'SELECT count(*) FROM t GROUP BY GROUPING SETS ((), ())'
    same kernel 'SELECT count(*) FROM (SELECT FROM t LIMIT 1000) l'
    same kernel 'SELECT count(*) FROM secured' 'SET ROLE reader'
    same kernel 'SELECT count(*) FROM empty HAVING count(*) NOT IN (SELECT id + 1 FROM t)'
    same_session kernel 'CREATE SEQUENCE s' "SELECT count(*) FROM (SELECT nextval('s') FROM t) v" 'SELECT lastval()'
}

rows() {
    same kernel 'SELECT ctid, tableoid, xmin, * FROM t'
    same kernel 'TABLE t LIMIT 2000'
    same kernel 'SELECT t FROM t WHERE n = 3' 'SET jit_above_cost = 0'
    same kernel 'SELECT ctid, id FROM sparse'
    same kernel 'SELECT id, count_below(id) FROM t WHERE id % 1000 = 7'
    same kernel 'SELECT i, (SELECT id FROM t WHERE id > i LIMIT 1) FROM generate_series(0, 7000, 900) i'
    same kernel 'SELECT sum(a.id + b.id) FROM t a JOIN t b USING (id)'
    same kernel 'WITH u AS (UPDATE t SET n = 0 WHERE id % 17 = 2) SELECT sum(n) FROM t'
}

parallel_scans() {
    local own='DELETE FROM large WHERE id % 3 = 0; SAVEPOINT s; INSERT INTO large SELECT generate_series(1, 999);
        RELEASE s; SAVEPOINT r; DELETE FROM large WHERE id % 3 = 1; ROLLBACK TO r'
    same counted 'SELECT count(*) FROM t' "$in_workers"
    expect_text "$scratch/out" 'Parallel Seq Scan on t .*loops=2'
    same_session counted "$in_workers" 'SELECT count(*) FROM parts' 'EXPLAIN SELECT count(*) FROM parts'
    expect_text "$scratch/out" 'Parallel Append'
    same kernel 'SELECT sum(id) FROM large WHERE id % 7 = 0' "$in_workers"
    same counted 'SELECT count(*) FROM t' "$parallel; SET max_parallel_workers = 0"
    same counted 'SELECT * FROM (VALUES (1), (2), (3)) v LEFT JOIN (SELECT count(*) FROM large) c ON true' \
        "$in_workers; SET enable_material = off"
    expect_text "$scratch/out" 'Gather .*loops=3'
    same_session kernel "$own" "$in_workers" 'SELECT sum(id) FROM large'
}

left_to_the_server() {
    same unused 'SELECT count(*) FROM t' 'SET TRANSACTION ISOLATION LEVEL SERIALIZABLE'
    same unused 'SELECT count(*) FROM t TABLESAMPLE BERNOULLI (50) REPEATABLE (1)'
    same unused "SELECT count(*) FROM t WHERE ctid < '(3,0)'"
    same_session unused 'DECLARE c SCROLL CURSOR FOR TABLE t' 'MOVE 700 c' 'FETCH BACKWARD 400 c' 'FETCH LAST c'
}

cursors() {
    local query='SELECT * FROM t WHERE id % 17 > 1'
    local declare="DECLARE c NO SCROLL CURSOR FOR $query"
    same_session kernel "$declare" 'FETCH 1500 c' 'DELETE FROM t WHERE id % 17 = 3' 'FETCH ALL c' 'FETCH c'
    same_session kernel "$declare" 'MOVE 1500 c' 'DELETE FROM t WHERE CURRENT OF c RETURNING *' 'FETCH 2 c'
    same_session kernel "$declare" 'FETCH 1500 c' 'SET visscan.mode = off' 'FETCH ALL c'
    expect_rows_of "$(sql main 'SET visscan.mode = off' "$query" | paste -sd ' ')" BEGIN "$declare" 'FETCH 1000 c' \
        'SET visscan.mode = server' 'FETCH 1000 c' 'SET visscan.mode = auto' 'FETCH 1000 c' 'SET visscan.mode = off' \
        'FETCH 500 c' 'SET visscan.mode = auto' 'FETCH ALL c'
}

# The second scan starts where the first stopped, and goes round.
a_synchronized_scan() {
    expect_rows_of 't 60000|1800030000|t|t' 'SELECT true FROM large OFFSET 30000 LIMIT 1' \
        'SELECT count(*), sum(id), (array_agg(id))[1] > 1, (array_agg(id))[60000] = (array_agg(id))[1] - 1 FROM large'
    expect_use kernel
}

# The update waits for a row, which has changed by the time that it gets it.
a_recheck() {
    sql main 'CREATE TABLE raced AS SELECT generate_series(1, 2000) AS id, 0 AS n' "ROLLBACK PREPARED 'open'" BEGIN \
        'UPDATE raced SET n = id WHERE id IN (1500, 1501)' "PREPARE TRANSACTION 'first'" 2>/dev/null
    expect_rows_of '1998|3499' 'WITH u AS (UPDATE raced SET n = n + 1 WHERE n <> 1501 RETURNING n)
        SELECT count(*) FILTER (WHERE n = 1), sum(n) FROM u' &
    await main "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'"
    sql main "COMMIT PREPARED 'first'"
    wait $!
    expect_use kernel
}

# With 128 buffers the pages are evicted in between, so a hint on a page that was not marked dirty is lost.
the_servers_hints() {
    local before
    sql main "CALL fill('ours')" "CALL fill('servers')" 'CREATE EXTENSION pg_prewarm' CHECKPOINT
    before=$(sql main "SELECT infomasks('ours')")
    expect_status 0 sql main 'SET visscan.verify = off' 'SELECT count(*) FROM ours' 'SET visscan.mode = off' \
        'SELECT count(*) FROM servers' "SELECT pg_prewarm('large') FROM generate_series(1, 6)"
    expect_use counted
    expect_rows_of 't|t' "SELECT infomasks('ours') = infomasks('servers'), infomasks('ours') <> '$before'"
}

the_kernel_gives_way_to_own_rows() {
    expect_rows_of 100000 'SET visscan.verify = off' BEGIN 'CREATE TABLE own AS SELECT generate_series(1, 100000)' \
        'SELECT count(*) FROM own' ROLLBACK
    expect_text "$scratch/err" 'kernel judged [1-9] of 4.. pages; 100000 tuples were left to the server; 99999 rows'
}

counts
aggregates_that_need_each_row
rows
parallel_scans
left_to_the_server
cursors
a_synchronized_scan
a_recheck
the_servers_hints
the_kernel_gives_way_to_own_rows
expect_clean_log main
