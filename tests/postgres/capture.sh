#!/usr/bin/env bash
# visbench capture as an operator uses it: names, ranges, privacy and refusals.
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh

cluster_create main
[ "$cluster_major" -ge 18 ] || cluster_tool pg_checksums --enable --no-sync "$cluster_root/main"
cluster_start main
main=$(cluster_conninfo main)
mkdir "$scratch/refused"

expect_nothing_left() {
    [ -z "$(ls -A "$scratch/refused")" ] || fail "left behind: $(ls -A "$scratch/refused")"
}

refuse() {
    expect_refusal "$1" "$VISBENCH" capture -d "$main" -o "$scratch/refused/capture" "${@:2}"
    expect_nothing_left
}

sql main 'CREATE TABLE plain AS SELECT generate_series(1, 60000) AS id' 'DELETE FROM plain WHERE id % 7 = 0'
refuse 'CREATE EXTENSION pageinspect' plain
sql main 'CREATE SCHEMA "odd tools"' "CREATE EXTENSION pageinspect SCHEMA \"odd tools\" VERSION '1.8'"
refuse 'pageinspect 1.8.* ALTER EXTENSION pageinspect UPDATE' plain
sql main 'ALTER EXTENSION pageinspect UPDATE'

whole_tables_and_ranges() {
    local before
    before=$(sql main 'SELECT pg_current_snapshot()')
    capture main plain
    expect_text "$scratch/err" 'checkpoint.*vacuum'
    expect_text "$scratch/out" ' 51429 visible rows'
    expect_rows main plain
    [ "$(sql main 'SELECT pg_current_snapshot()')" = "$before" ] || fail "capture wrote to the database"
    expect_text "$scratch/capture/capture.ini" "^next_xid = ${before%%:*}$"

    capture main plain --blocks 100-230
    expect_rows main "plain WHERE ctid >= '(100,0)' AND ctid < '(231,0)'"
    capture main plain --blocks ' 260 - 4294967294 '
    expect_rows main "plain WHERE ctid >= '(260,0)'"

    sql main 'CREATE TABLE empty (id int)'
    capture main empty
    expect_rows main empty

    PGHOST=$cluster_root/main.run PGPORT=5432 PGUSER=visbench PGDATABASE=postgres \
        expect_status 0 "$VISBENCH" capture PLAIN -o "$scratch/from environment/"
    [ -s "$scratch/from environment/heap" ] || fail "no capture through the environment"
}

awkward_tables() {
    local name="\"My 'Schema'\".\"a\"\"; DROP TABLE plain; --%s\\é\""
    sql main "CREATE SCHEMA \"My 'Schema'\"" "CREATE TABLE $name AS SELECT 1 AS t, 2 AS block" \
        "CREATE TABLE child () INHERITS ($name)" 'INSERT INTO child SELECT generate_series(1, 500)' \
        "ALTER TABLE $name ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
    capture main "$name"
    expect_rows main "ONLY $name"
}

views_and_toast_tables() {
    sql main 'CREATE MATERIALIZED VIEW summary AS TABLE plain' 'CREATE TABLE wide (id int, note text)' \
        'ALTER TABLE wide ALTER note SET STORAGE EXTERNAL' \
        "INSERT INTO wide SELECT i, repeat('x', 9000) FROM generate_series(1, 40) i" 'DELETE FROM wide WHERE id < 9'
    capture main summary
    expect_rows main summary
    expect_facts kind=materialized-view

    local toast
    toast=$(sql main "SELECT reltoastrelid::regclass FROM pg_class WHERE relname = 'wide'")
    capture main "$toast"
    expect_rows main "$toast"
    expect_facts kind=toast
}

# A connection string overrides -h, -p and -U, as in psql.
options_of_psql() {
    PGHOST=$scratch PGPORT=1 PGUSER=nobody expect_status 0 "$VISBENCH" capture -h "$cluster_root/main.run" -p 5432 \
        -U visbench -d postgres plain -o "$scratch/by options"
    capture main empty -h "$scratch" -p 1 -U nobody
}

names_in_latin1() {
    local latin="$main dbname=latin" long
    long=$(printf 'é%.0s' {1..63})
    sql main "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0"
    sql main '\connect latin' 'SET client_encoding = UTF8' 'CREATE EXTENSION pageinspect' \
        'CREATE TABLE "größe" AS SELECT 1' "CREATE SCHEMA $long" "CREATE TABLE $long.$long AS SELECT 1"
    expect_status 0 "$VISBENCH" capture -d "$latin" größe -o "$scratch/typed in UTF-8"
    expect_text "$scratch/err" 'Capturing public."größe"'
    expect_status 0 "$VISBENCH" capture -d "$latin" "$long.$long" -o "$scratch/longest name"
    expect_status 0 "$VISBENCH" capture -d "$latin" $'gr\xf6\xdfe' -o "$scratch/typed in LATIN1"
}

# The marker goes into live, dead and TOASTed rows and, through vacuum, into free space.
no_user_data() {
    local marker=XYZZY
    sql main 'CREATE TABLE secret (id int, nothing int, note text)' \
        'ALTER TABLE secret ALTER note SET STORAGE EXTERNAL' \
        "INSERT INTO secret SELECT i, NULL, repeat('$marker', CASE WHEN i % 50 = 0 THEN 4000 ELSE 3 END)
         FROM generate_series(1, 1000) i" 'DELETE FROM secret WHERE id % 3 = 0' 'VACUUM secret' \
        'DELETE FROM secret WHERE id % 5 = 1'
    # Only a page read back from disk carries a checksum.
    cluster_stop main INT
    cluster_start main
    local raw="\"odd tools\".get_raw_page('secret', 0)"
    await main "SELECT position('$marker' IN $raw) > 0 AND substr($raw, 9, 2) <> '\\x0000'"

    rm -r "$scratch/capture"
    expect_status 0 "$VISBENCH" capture -d "$main password=$marker" secret -o "$scratch/capture"
    expect_rows main secret
    ! grep -r -e "$marker" -e "$cluster_root" "$scratch/capture" || fail "the capture holds user data"
    [ "$(od -An -j 8 -N 2 -t u2 "$scratch/capture/heap")" -eq 0 ] || fail "the checksum is kept"
    [ "$(cd "$scratch/capture" && LC_ALL=C && echo *)" = \
        'PG_VERSION capture.ini expected.ctid heap pg_multixact pg_subtrans pg_xact snapshot' ] ||
        fail "unexpected files: $(ls "$scratch/capture")"
}

refusals() {
    sql main 'CREATE ROLE clerk LOGIN' 'CREATE VIEW a_view AS TABLE plain' \
        'CREATE TABLE split (id int) PARTITION BY LIST (id)' \
        'CREATE TABLE split_one PARTITION OF split FOR VALUES IN (1)' \
        'CREATE TABLE "Split rest" PARTITION OF split DEFAULT'
    refuse 'public.split_one' split
    expect_text "$scratch/err" 'public."Split rest"'
    refuse 'not an ordinary heap table' a_view
    sql main 'REFRESH MATERIALIZED VIEW summary WITH NO DATA'
    refuse 'has not been populated' summary
    refuse 'missing does not exist' missing
    refuse 'table "unclosed' '"unclosed'
    refuse 'has only [0-9]+ blocks' plain --blocks 1000-2000
    for range in 5 9-3 -1-4 1-2x 0-4294967295 ''; do refuse 'FIRST-LAST' plain --blocks "$range"; done
    expect_refusal 'not a superuser' "$VISBENCH" capture -d "$main user=clerk" plain -o "$scratch/refused/capture"
    expect_refusal 'nowhere.* does not exist' "$VISBENCH" capture -d "$main dbname=nowhere" plain \
        -o "$scratch/refused/capture"
    expect_refusal 'already exists' "$VISBENCH" capture -d "$main" plain -o "$scratch/refused"
    expect_refusal 'cannot create' "$VISBENCH" capture -d "$main" plain -o "$scratch/refused/no/such"
    expect_refusal '-o DIR' "$VISBENCH" capture -d "$main" plain
    expect_nothing_left
}

a_full_disk_leaves_nothing() {
    (
        ulimit -f 512
        expect_status 1 "$VISBENCH" capture -d "$main" plain -o "$scratch/refused/capture"
    )
    expect_text "$scratch/err" 'cannot write .*/heap'
    expect_nothing_left
}

# The server still has the clog page in memory, and no reason to write it again.
wrong_files_fail_the_check() {
    sql main 'CREATE TABLE fresh AS SELECT generate_series(1, 10)' 'CHECKPOINT'
    dd if=/dev/zero of="$cluster_root/main/pg_xact/0000" bs=8192 count=1 conv=notrunc status=none
    expect_status 1 "$VISBENCH" capture -d "$main" fresh -o "$scratch/refused/capture"
    expect_text "$scratch/err" "does not give the server's answer"
    expect_nothing_left
}

whole_tables_and_ranges
awkward_tables
views_and_toast_tables
options_of_psql
names_in_latin1
no_user_data
refusals
a_full_disk_leaves_nothing
wrong_files_fail_the_check
