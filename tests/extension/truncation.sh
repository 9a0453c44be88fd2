#!/usr/bin/env bash
# The primary may truncate the clog of XIDs that a standby's snapshot still lists. visscan must not read it.
# shellcheck source=tests/extension/visscan.sh
source tests/extension/visscan.sh

cluster_create main "shared_preload_libraries='$visscan'" max_prepared_transactions=1 max_standby_streaming_delay=-1
# The first segment of clog ends 300 XIDs on.
start_at_xid $((2 ** 20 - 300))

# The reader has a database of its own, in which no later vacuum finds anything that would conflict with it.
sql main 'CREATE DATABASE quiet' 'ALTER DATABASE template0 ALLOW_CONNECTIONS true' 'CREATE TABLE written (id int)'
sql main '\connect quiet' 'CREATE TABLE t AS SELECT generate_series(1, 10000)' 'VACUUM FREEZE'
start_standby
sql main BEGIN 'DO $$ BEGIN FOR i IN 1..130 LOOP
    BEGIN INSERT INTO written VALUES (i); EXCEPTION WHEN others THEN END; END LOOP; END $$' "PREPARE TRANSACTION 'long'" \
    'INSERT INTO written VALUES (0)'
await_replay

# It takes its overflowed snapshot now, and scans once the lock is free.
open_session standby $'\\connect quiet\nSELECT pg_advisory_lock(1)'
sql standby '\connect quiet' 'BEGIN ISOLATION LEVEL REPEATABLE READ' 'SELECT FROM pg_advisory_lock(1)' \
    'SET visscan.report = on' 'SELECT count(*) FROM t' >"$scratch/out" 2>"$scratch/err" &
reader=$!
await standby "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'advisory'"

sql main "COMMIT PREPARED 'long'" 'DO $$ BEGIN FOR i IN 1..300 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$' \
    'VACUUM FREEZE'
for database in quiet template0 template1; do sql main "\\connect $database" 'VACUUM FREEZE'; done
await standby "SELECT count(*) = 0 FROM pg_ls_dir('pg_xact') name WHERE name = '0000'"

end_sessions standby
wait $reader || fail "$(cat "$scratch/err")"
expect_text "$scratch/out" '^10000$'
expect_use counted
