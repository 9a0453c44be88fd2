# shellcheck shell=bash
# Sourced by visscan's tests. Their arguments are a pg_config, then visscan, its build with planted.c, and
# neighbour.c, all built for that server.
# shellcheck source=tests/postgres/server.sh
source tests/postgres/server.sh

# The server may not be able to read the checkout.
visscan=$cluster_root/visscan.so planted=$cluster_root/planted.so neighbour=$cluster_root/neighbour.so
install -m 755 "$2" "$visscan"
install -m 755 "$3" "$planted"
install -m 755 "$4" "$neighbour"

# set_checksums CLUSTER enable|disable, on a new cluster. Release 18 starts with them enabled.
set_checksums() {
    local initial=disable
    [ "$cluster_major" -lt 18 ] || initial=enable
    [ "$2" = $initial ] || cluster_tool pg_checksums "--$2" --no-sync "$cluster_root/$1"
}

# start_at_xid XID starts the new cluster `main` there. Its catalogs are frozen before the jump, and their frozen
# XIDs follow after it.
start_at_xid() {
    cluster_start main
    sql main 'VACUUM FREEZE'
    cluster_stop main INT
    cluster_tool pg_resetwal --next-transaction-id "$1" --oldest-transaction-id "$1" "$cluster_root/main"
    cluster_as_owner truncate --size 256K "$cluster_root/main/pg_xact/$(printf %04X $(($1 >> 20)))"
    cluster_start main
    sql main 'SET client_min_messages = error' 'VACUUM FREEZE'
}

# expect_rows_of WANTED STATEMENT... runs them on `main`, and keeps their notices in $scratch/err.
expect_rows_of() {
    expect_status 0 sql main "${@:2}"
    [ "$(paste -sd ' ' "$scratch/out")" = "$1" ] || fail "${*:2} gave $(head -c 500 "$scratch/out"), not $1"
}

# expect_use counted|kernel|unused [CONTEXT...] holds the notices in $scratch/err against what visscan should do.
expect_use() {
    case $1 in
    counted) expect_text "$scratch/err" 'kernel judged [1-9].*; [1-9][0-9]* rows were counted' ;;
    kernel)
        expect_text "$scratch/err" 'kernel judged [1-9]'
        ! grep '; [1-9][0-9]* rows were counted' "$scratch/err" || fail "counted a page at a time: ${*:2}"
        ;;
    unused) ! grep visscan: "$scratch/err" || fail "visscan ran: ${*:2}" ;;
    esac
}

# The server warns of a pin or a snapshot that is leaked.
expect_clean_log() {
    ! grep -E 'WARNING|PANIC|terminated by signal' "$cluster_root/$1.log" || fail "see the log of $1, above"
}
