#!/usr/bin/env bash
# Builds the five real tables on a server, and compares each with the preset that imitates it.
# Arguments: pg_config, and the program that compares censuses, in whose source the tolerances are.
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh

compare_census=$2
tables=(accounts order_lines queue fk_parent standby_vacuumed)

create_cluster() {
    cluster_create "$1" max_prepared_transactions=32 synchronous_commit=off full_page_writes=off \
        shared_buffers=256MB checkpoint_timeout=1d client_min_messages=warning "${@:2}"
    cluster_start "$1"
    cluster_psql "$1" --command 'CREATE EXTENSION pageinspect' --file harness/postgres/real_tables.sql
}

# build CLUSTER TABLE PAGES leaves the table as one scan leaves it, with its transactions still running.
build() {
    cluster_psql "$1" >/dev/null <<<"SELECT unnest(real_table_statements('$2', $3)) \\gexec
                                     SELECT count(*) FROM $2"
}

# Hashes small versions of the tables, without their pages' LSNs and checksums.
hash_tables() {
    local table
    for table in "${tables[@]}"; do
        build "$1" "$table" 128
        sql "$1" "SELECT '$table', md5(string_agg(substr(get_raw_page('$table', block), 11), '' ORDER BY block))
                  FROM generate_series(0, pg_relation_size('$table') / 8192 - 1) block"
        end_prepared "$1"
        sql "$1" "DROP TABLE $table CASCADE"
    done
}

expect_like_preset() {
    "$compare_census" "${1//_/-}" "$scratch/capture" || fail "the simulator's $1 is not like the server's"
}

# What a snapshot counts as running, whichever of its lists holds them.
running_xids() {
    sed -En 's/^(xip|sxp)/running/p; /^xm(in|ax)/p' "$scratch/capture/snapshot" | sort
}

create_cluster main
# When the WAL writer happens to run must make no difference.
create_cluster again wal_writer_delay=1ms
hash_tables main >"$scratch/hashes"
[ "$(grep -Ec '\|[0-9a-f]{32}$' "$scratch/hashes")" = 5 ] || fail "tables are missing: $(cat "$scratch/hashes")"
hash_tables again | diff "$scratch/hashes" - || fail "a second build gave other bytes"
cluster_stop again QUIT

for table in accounts order_lines queue fk_parent; do
    build main $table 4096
    capture main $table
    expect_like_preset $table
    end_prepared main
    sql main "DROP TABLE $table CASCADE"
done
expect_status 1 "$compare_census" foreign-key-locks "$scratch/capture"

start_standby
build main standby_vacuumed 4096
# Hint bits are not replicated. A standby's own scan sets them, once a restartpoint has passed the commits.
sql main CHECKPOINT
await_replay
sql standby CHECKPOINT 'SELECT count(*) FROM standby_vacuumed' >/dev/null
# The checkpoints of capture_standby keep the standby busy, and capture refuses a busy one without feedback.
configure standby hot_standby_feedback on
capture_standby standby_vacuumed || fail "$(cat "$scratch/err")"
expect_like_preset standby_vacuumed

# scripts/versus-postgres has no standby. It relies on the primary having the same tuples and running XIDs.
running_xids >"$scratch/on-standby"
mv "$scratch/capture" "$scratch/standby"
capture main standby_vacuumed
running_xids | diff "$scratch/on-standby" - || fail "the standby's snapshot is not the primary's"
cmp "$scratch"/{standby,capture}/expected.ctid || fail "the standby sees other rows than the primary"
