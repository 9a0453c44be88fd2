#!/usr/bin/env bash
# visscan's loading, its checks, a cancel, damaged pages and other extensions.
# shellcheck source=tests/extension/visscan.sh
source tests/extension/visscan.sh

cluster_create main visscan.report=on
set_checksums main disable
cluster_start main
sql main 'CREATE TABLE t AS SELECT generate_series(1, 10000) AS id'
load="LOAD '$visscan'"

# expect_error REGEX STATEMENT...
expect_error() {
    expect_status 1 sql main "${@:2}"
    expect_text "$scratch/err" "ERROR: +$1"
}

load_is_enough() {
    expect_rows_of 'auto off 10000' "$load" 'SHOW visscan.mode' 'SHOW visscan.verify' 'SELECT count(*) FROM t'
    expect_text "$scratch/err" 'kernel judged [34]. of .. pages; [0-9]{3,4} tuples were left to the server; 9999 rows'
    expect_rows_of 10000 "$load" 'SET parallel_setup_cost = 0' 'SET min_parallel_table_scan_size = 0' \
        'SET parallel_leader_participation = off' 'SELECT count(*) FROM t'
    expect_use counted
    await main "SELECT seq_tup_read = 20000 FROM pg_stat_user_tables WHERE relname = 't'"
}

settings_are_guarded() {
    sql main 'CREATE ROLE plain'
    expect_rows_of off "$load" 'SET ROLE plain' 'SET visscan.mode = off' 'SHOW visscan.mode'
    expect_error 'permission denied' "$load" 'SET ROLE plain' 'SET visscan.verify = on'
    expect_error 'invalid configuration parameter name' "$load" 'SET visscan.mood = off'
}

another_block_size_is_refused() {
    expect_error 'visscan needs a block size of 8192' "SET planted.fault = 'large blocks'" "LOAD '$planted'"
}

# The error comes before any wrong hint is stored, and leaves no lock behind. The last page is not full,
# so no pruning hints it first.
verify_catches_a_wrong_answer() {
    local change wrong=("LOAD '$planted'" "SET planted.fault = 'all commit'" 'SET visscan.verify = on')
    for change in 'INSERT INTO t VALUES (0)' 'DELETE FROM t WHERE id = 10000'; do
        sql main BEGIN "$change" ROLLBACK
        expect_error 'visscan disagrees with the server about tuple' "${wrong[@]}" 'SELECT count(*) FROM t'
        expect_rows_of 10000 "${wrong[@]}" \
            'DO $$ BEGIN PERFORM count(*) FROM t; EXCEPTION WHEN internal_error THEN END $$' \
            'SET visscan.mode = off' 'VACUUM FREEZE t' 'SELECT count(*) FROM t'
    done
}

# The cancel comes in the tenth page, and each has 226 rows.
a_cancel_is_answered_within_a_page() {
    sql main 'CREATE TABLE cancelled AS SELECT generate_series(1, 10000)'
    expect_rows_of 2260 "LOAD '$planted'" "SET planted.fault = 'cancel at block 9'" BEGIN \
        'DO $$ BEGIN PERFORM count(*) FROM cancelled; EXCEPTION WHEN query_canceled THEN END $$' \
        "SELECT pg_stat_get_xact_tuples_returned('cancelled'::regclass)" COMMIT
}

# The neighbour hides half the rows, whichever is loaded first.
other_extensions_keep_their_hooks() {
    expect_rows_of 5000 "$load" "LOAD '$neighbour'" 'SELECT count(*) FROM t'
    expect_rows_of 5000 "LOAD '$neighbour'" "$load" 'SELECT count(*) FROM t'
    expect_rows_of 10000 "LOAD 'auto_explain'" "$load" 'SET auto_explain.log_min_duration = 0' \
        'SET auto_explain.log_analyze = on' 'SET auto_explain.log_level = notice' 'SELECT count(*) FROM t'
    expect_text "$scratch/err" 'Seq Scan on t .* rows=10000(.00)? loops=1'
    expect_use counted
}

# overwrite FILE BLOCK OFFSET takes the bytes from its input.
overwrite() {
    dd of="$cluster_root/main/$1" bs=1 seek=$(($2 * 8192 + $3)) conv=notrunc status=none
}

damaged_pages() {
    local table files=() query="SELECT count(*), md5(string_agg(ctid::text, '')) FROM odd"
    for table in odd overfull; do
        sql main "CREATE TABLE $table WITH (fillfactor = 30) AS SELECT generate_series(1, 1000)"
        files+=("$(sql main "SELECT pg_relation_filepath('$table')")")
    done
    cluster_stop main INT
    # A page that was never initialised, one that claims 400 lines, and a line that points into the page's header.
    head -c 8192 /dev/zero | overwrite "${files[0]}" 1 0
    printf '\x58\x06' | overwrite "${files[0]}" 2 12
    printf '\x00\x80\x38\x00' | overwrite "${files[0]}" 3 $((24 + 4 * 9))
    # 400 lines for one tuple, which would overrun the server's own list.
    printf '\x58\x06' | overwrite "${files[1]}" 2 12
    printf '\xe0\x9f\x38\x00%.0s' {1..400} | overwrite "${files[1]}" 2 24
    cluster_start main
    expect_status 0 sql main "$load" 'SET visscan.verify = on' "$query"
    expect_use kernel
    expect_rows_of "$(cat "$scratch/out")" "$query"
    expect_error 'block 2 of relation "overfull" has more tuples than fit' "$load" 'SELECT count(*) FROM overfull'
}

old_snapshot_threshold_is_left_to_the_server() {
    sql main 'ALTER SYSTEM SET old_snapshot_threshold = 60'
    cluster_stop main INT
    cluster_start main
    expect_rows_of 10000 "$load" 'SELECT count(*) FROM t'
    expect_use unused
}

load_is_enough
settings_are_guarded
another_block_size_is_refused
verify_catches_a_wrong_answer
a_cancel_is_answered_within_a_page
other_extensions_keep_their_hooks
damaged_pages
[ "$cluster_major" -ge 17 ] || old_snapshot_threshold_is_left_to_the_server
expect_clean_log main
