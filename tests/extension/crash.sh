#!/usr/bin/env bash
# visscan hints no commit ahead of the WAL flush, so a crash that loses a transaction loses all of it.
# shellcheck source=tests/extension/visscan.sh
source tests/extension/visscan.sh

# With checksums, a hint would log its page and so flush the commit when the page is written.
cluster_create main synchronous_commit=off shared_buffers=1MB restart_after_crash=off visscan.report=on \
    visscan.verify=on max_prepared_transactions=1
set_checksums main disable
cluster_start main
sql main 'CREATE EXTENSION pageinspect' 'CREATE EXTENSION pg_prewarm' \
    'CREATE TABLE ballast AS SELECT generate_series(1, 60000)' \
    'CREATE FUNCTION hinted(name text, hint int) RETURNS int8 LANGUAGE sql AS $$
         SELECT count(*) FROM generate_series(0, pg_relation_size(name) / 8192 - 1) block,
             heap_page_items(get_raw_page(name, block)) WHERE t_infomask & hint <> 0 $$'

# lose_transaction LIBRARY has it scan an unflushed commit's 2,000 inserts and 500 deletes, writes the pages out
# and crashes. It sets `hints` to the commit hints of the inserted, deleted and unlogged tables, and `rows` to
# the rows of the first two afterwards.
lose_transaction() {
    local writer flushed
    # The 100 durable rows share a page with lost ones, but not clog's LSN, which is one for 32 XIDs.
    sql main 'SET client_min_messages = warning' 'DROP TABLE IF EXISTS inserted, deleted, unlogged' \
        'CREATE TABLE deleted AS SELECT generate_series(1, 2000) AS id' 'CREATE TABLE inserted (id int)' \
        'CREATE UNLOGGED TABLE unlogged (id int)' 'VACUUM FREEZE' 'INSERT INTO inserted SELECT generate_series(1, 100)' \
        'DO $$ BEGIN FOR i IN 1..32 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$'
    # Pruning would log the pages, and so flush the commit when they are written.
    sql main BEGIN 'SELECT FROM pg_current_xact_id()' "PREPARE TRANSACTION 'keeps dead rows'"
    writer=$(sql main "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")
    # The slowest WAL writer is one that is stopped. It must hold no lock by then.
    while kill -STOP "$writer" && [ "$(sql main "SELECT wait_event FROM pg_stat_activity WHERE pid = $writer")" != \
        WalWriterMain ]; do
        kill -CONT "$writer"
        sleep 0.05
    done
    flushed=$(sql main BEGIN 'INSERT INTO inserted SELECT generate_series(1, 2000)' 'DELETE FROM deleted WHERE id % 4 = 0' \
        'INSERT INTO unlogged SELECT generate_series(1, 2000)' CHECKPOINT 'SELECT pg_current_wal_flush_lsn()' COMMIT)
    expect_rows_of '2100 1500 2000' "SET planted.fault = 'no commit-LSN check'" "LOAD '$1'" \
        'SELECT count(*) FROM inserted' 'SELECT count(*) FROM deleted' 'SELECT count(*) FROM unlogged'
    [ "$(grep -c '; 0 tuples were left' "$scratch/err")" = 3 ] || fail "the kernel left tuples: $(cat "$scratch/err")"
    sql main "SELECT pg_prewarm('ballast') FROM generate_series(1, 6)" >/dev/null
    hints=$(sql main "SELECT hinted('inserted', 256), hinted('deleted', 1024), hinted('unlogged', 256)")
    expect_rows_of "$flushed" 'SELECT pg_current_wal_flush_lsn()'
    kill -KILL "$writer"
    cluster_stop main QUIT
    cluster_start main
    end_prepared main
    rows=$(sql main 'SELECT (SELECT count(*) FROM inserted), (SELECT count(*) FROM deleted)')
}

lose_transaction "$visscan"
[ "$hints $rows" = '100|0|2000 100|2000' ] || fail "visscan left the hints $hints and the rows $rows"

# The same steps must expose a build without the check.
lose_transaction "$planted"
[ "$hints $rows" = '2100|500|2000 2100|1500' ] || fail "with no check, the hints were $hints and the rows $rows"
