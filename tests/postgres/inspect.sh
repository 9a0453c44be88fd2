#!/usr/bin/env bash
# visbench inspect on staged incidents: its causes, their order, its advice, and its counts against the server's.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh
# shellcheck source=harness/diagnosis/incidents.sh
source harness/diagnosis/incidents.sh

incidents_start wal_keep_size=256MB
report=$scratch/report.json

# inspect [CLUSTER [OPTION...]] captures t as it is, and leaves the result in $report.
inspect() {
    capture "${1:-main}" t --no-scan "${@:2}"
    "$VISBENCH" inspect --json "$scratch/capture" >"$report"
}

# expect JQ_CONDITION
expect() {
    jq -e "$1" "$report" >/dev/null || fail "not $1 in $(jq -c 'del(.estimate)' "$report")"
}

# expect_causes 'NAME...' REGEX: the causes in order, with a ? after one that a scan cures; and the conclusion.
expect_causes() {
    expect "(.causes | map(.name + if .lasting then \"\" else \"?\" end) | join(\" \") | test(\"^$1\$\"))
        and (.conclusion | test(\"$2\"))"
}

# expect_cure follows the conclusion's advice, after which no lasting cause may be left.
expect_cure() {
    follow_advice "$(jq -r .conclusion "$report")"
    inspect
    expect 'all(.causes[]; .lasting | not)'
    incident_clear
}

# expect_vacuum_counts runs VACUUM, which must remove and keep the rows that inspect said.
expect_vacuum_counts() {
    on_main 'VACUUM (VERBOSE, PROCESS_TOAST off) t' 2>"$scratch/vacuum"
    expect "$(sed -En 's/^tuples: ([0-9]+) removed, [0-9]+ remain, ([0-9]+) are dead but.*/[\1, \2]/p' "$scratch/vacuum")
        == [.tuples.dead, .tuples.held_back]"
}

# expect_log_counts KEY=SLRU_REGEX... compares lookups and file reads with pg_stat_slru's for a repeated scan.
# The query's own use of the catalogs adds a few.
expect_log_counts() {
    local scan='SELECT count(*) FROM t WHERE n >= 0' flush='SELECT pg_stat_force_next_flush()' log
    # A session reports its counts when it exits.
    await main "SELECT count(*) = 1 FROM pg_stat_activity
                WHERE backend_type = 'client backend' AND state <> 'idle in transaction'"
    on_main "$scan" "$scan" "$flush" 'SELECT pg_stat_reset_slru(NULL)' "$scan" "$flush" \
        'SELECT jsonb_agg(s) FROM pg_stat_slru s' | tail -n 1 >"$scratch/slru"
    inspect
    for log; do
        expect "def near(\$server): . - \$server | fabs <= 100 + \$server / 100;
            $(jq -c ".[] | select(.name | test(\"${log#*=}\"; \"i\")) | {blks_hit, blks_read}" "$scratch/slru") as \$server
            | .${log%=*} | .lookups > 1000 and (.lookups | near(\$server | add)) and (.reads | near(\$server.blks_read))"
    done
}

stage_queue
inspect
expect_causes 'dead-rows unhinted[?]' "^Slow to scan: 200,000 rows.*process ${session_pids[reader]},.*then run VACUUM[.]\$"
expect '.causes[0].ms < .causes[1].ms and .tuples.held_back == 200000'
expect_vacuum_counts
follow_advice "$(jq -r .conclusion "$report")"
inspect
expect_causes empty-pages 'VACUUM FULL, which locks out all reads and writes'
expect_cure

stage_locker
expect_log_counts multixact_offsets=offset multixact_members=member subtrans=subtrans clog='^(xact|transaction)$'
expect_causes 'multixacts (subxid-overflow dead-rows|dead-rows subxid-overflow)' \
    "file reads; end the transaction of process ${session_pids[locker]} .*then run VACUUM"
expect ".causes[0].ms > 10 * .causes[1].ms and .multixact_members.reads > 10000 and .subtrans.reads == 0
    and (.conclusion | test(\"process ${session_pids[savepoints]} \") | not)
    and (.conclusion | test(\"multixact_member_buffers\")) == ($cluster_major >= 17)
    and any(.causes[].text; test(\"process ${session_pids[savepoints]} [^;]* has over 64\"))"
expect_vacuum_counts
follow_advice "$(jq -r .conclusion "$report")"
inspect
expect '.tuples.needing_members == 0'
incident_clear

stage_savepoints
expect_log_counts subtrans=subtrans
expect_causes 'subxid-overflow dead-rows' "file reads; end the transaction of process ${session_pids[savepoints]} "
expect '.subtrans | .buffers == 32 and .reads > 50000'
incident_clear

# Each savepoint is nested in the one before, so a row's lookup climbs through all the earlier ones.
create_table 0
prepare_transactions 1 "$(printf "SAVEPOINT s; INSERT INTO t VALUES (0, 0, 0); %.0s" {1..1000})"
expect_log_counts subtrans=subtrans
expect_causes subxid-overflow "prepared transaction with XID $(on_main 'SELECT transaction FROM pg_prepared_xacts'), which has"
expect_cure

stage_writers
inspect
expect_causes 'wide-snapshot dead-rows unhinted[?]' "501 running XIDs;.*process ${session_pids[oldest]} "
expect_vacuum_counts
incident_clear

stage_loader
inspect
expect_causes 'uncommitted-rows dead-rows( unhinted[?])?' "500,000 rows .*commit the transaction of process ${session_pids[loader]} "
expect_cure

stage_sparse
inspect
expect_causes free-space '95% .*VACUUM FULL, which locks out all reads and writes'
expect_cure

stage_emptied
inspect
expect_causes empty-pages 'run VACUUM, which cuts the last [0-9,]+ pages off the table under a brief exclusive lock[.]$'
kept=$(jq '.pages.total - (.conclusion | capture("last (?<n>[0-9,]+)").n | gsub(","; "") | tonumber)' "$report")
inspect main --blocks 0-99
expect_causes '' '^No cause .* blocks 0 to 99 [(]2% of the table[)].*capture its other blocks'
inspect main --blocks 1000-1099
expect_causes empty-pages '^Slow to scan in blocks 1000 to 1099 .*capture the whole table'
inspect
follow_advice "$(jq -r .conclusion "$report")"
inspect
expect ".pages.total == $kept and .causes == []"
incident_clear

# A writer in another database holds back no vacuum here.
on_main 'CREATE DATABASE elsewhere'
create_table 100000
on_main '\connect elsewhere' "BEGIN; CREATE TABLE u (); PREPARE TRANSACTION 'elsewhere'"
on_main 'DELETE FROM t WHERE id > 1000'
inspect
expect_causes 'dead-rows unhinted[?]' 'rolled back; run VACUUM, which cuts the last'
expect_vacuum_counts
on_main '\connect elsewhere' "ROLLBACK PREPARED 'elsewhere'"
incident_clear

# Ending the oldest of two transactions would not be enough.
create_table 100000
prepare_transactions 1 'INSERT INTO other VALUES (0)'
session_open second 'INSERT INTO other VALUES (0)'
on_main 'DELETE FROM t'
inspect
expect "(.conclusion | test(\"roll back the prepared transaction with XID $(on_main 'SELECT transaction FROM pg_prepared_xacts'), which holds\"))
    and any(.notes[]; test(\"also held back by .*process ${session_pids[second]} \"))"
incident_clear

for rows in 1 360; do
    create_table $rows
    inspect
    expect_causes '' '^Nothing in this table'
    incident_clear
done

create_table 0
on_main 'CREATE TABLE child () INHERITS (t)' 'INSERT INTO child SELECT generate_series(1, 1000)'
inspect
expect_causes '' '^No cause .* own pages.*capture its inheritance children[.]$'
incident_clear
on_main 'CREATE TABLE t (body text)' 'ALTER TABLE t ALTER body SET STORAGE EXTERNAL' \
    "INSERT INTO t VALUES (repeat('x', 1000000))"
inspect
expect_causes '' '^No cause .* own pages.*capture its TOAST table'
incident_clear

# The table is much older than its only row.
create_table 0
on_main 'ALTER TABLE t SET (autovacuum_freeze_max_age = 100000)' \
    'DO $$ BEGIN FOR i IN 1 .. 5000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$' "$(rows 1 1)"
inspect
expect "$(on_main "SELECT json_build_array(age(relfrozenxid), mxid_age(relminmxid)) FROM pg_class WHERE relname = 't'")"' as [$age, $mxid_age]
    | $age > 5000 and .relfrozenxid.age == $age and .relminmxid.age == $mxid_age and .oldest_unfrozen.age == 1
    and .relfrozenxid.room.vacuum == 100000 - $age and .oldest_unfrozen.room == .relfrozenxid.room'
incident_clear

if [ "$cluster_major" -ge 17 ]; then
    on_main 'ALTER SYSTEM SET subtransaction_buffers = 128'
    cluster_stop main INT
    cluster_start main
    stage_savepoints
    expect_log_counts subtrans=subtrans
    expect '.subtrans | .buffers == 128 and .pages > 90 and .reads == 0'
    incident_clear
fi

# A standby can neither vacuum nor end the primary's transactions, but its feedback can hold the horizon.
create_table 100000
on_main 'ALTER SYSTEM SET wal_receiver_status_interval = 1' 'ALTER SYSTEM SET hot_standby_feedback = on'
start_standby main standby
session_open report 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT FROM other' standby
await main 'SELECT count(*) = 1 FROM pg_stat_replication WHERE backend_xmin IS NOT NULL'
on_main 'DELETE FROM t WHERE id <= 99000' CHECKPOINT
inspect
expect_causes 'dead-rows unhinted[?]' \
    "on the standby that WAL sender process $(on_main 'SELECT pid FROM pg_stat_replication') serves"
await_replay main standby
inspect standby
expect_causes 'dead-rows unhinted[?]' "process ${session_pids[report]} on this standby.*then run VACUUM on the primary"
expect 'all(.causes[].text; test("VACUUM(?! (.FREEZE. )?on the primary)") | not)'
