# shellcheck shell=bash
# Throwaway PostgreSQL clusters, for scripts/versus-postgres and the tests. Each has a name, lives under one
# private temporary directory and listens only on a Unix socket there. Call clusters_remove when exiting.

cluster_root=
declare -A cluster_pids=()

cluster_fail() {
    echo "${0##*/}: $2" >&2
    exit "$1"
}

# clusters_prepare PG_CONFIG sets cluster_bin, cluster_major and cluster_root.
clusters_prepare() {
    local version
    version=$("$1" --version 2>/dev/null) || cluster_fail 2 "cannot run $1; name a server's pg_config"
    [[ $version =~ ^PostgreSQL\ (1[5-8])[^0-9] ]] ||
        cluster_fail 2 "$1 reports '${version%%$'\n'*}'; only PostgreSQL 15 to 18 are supported"
    # shellcheck disable=SC2034 # for the caller
    cluster_major=${BASH_REMATCH[1]}
    cluster_bin=$("$1" --bindir)
    [ -x "$cluster_bin/initdb" ] || cluster_fail 2 "$cluster_bin has no initdb; install the server itself"

    # No setting of the user's may lead a client to another server.
    unset "${!PG@}"
    cluster_root=$(realpath "$(mktemp -d --tmpdir visbench.XXXXXX)")
    # A socket's path has about 100 bytes, and the server splits its setting at commas.
    [[ ${#cluster_root} -le 70 && $cluster_root != *[,\'\"\\]* ]] ||
        cluster_fail 2 "cannot put a socket in '$cluster_root'; set TMPDIR to a short, plain path"
    cluster_owner=()
    if [ "$(id -u)" = 0 ]; then
        cluster_owner=(--reuid nobody --regid "$(id -g nobody)" --clear-groups)
        chown nobody "$cluster_root"
        cluster_as_owner test -x "$cluster_bin/initdb" -a -w "$cluster_root" ||
            cluster_fail 2 "the server runs as 'nobody', who cannot reach $cluster_bin or $cluster_root"
    fi
}

# The owner may not be able to read our working directory.
cluster_as_owner() {
    env --chdir=/ setpriv "${cluster_owner[@]}" -- "$@"
}

# cluster_tool PROGRAM ARGUMENT... runs one of the server's programs, quietly unless it fails.
cluster_tool() {
    local output
    output=$(cluster_as_owner "$cluster_bin/$1" "${@:2}" 2>&1) || cluster_fail 1 "$1 failed: $output"
}

# cluster_create NAME [SETTING=VALUE...]
cluster_create() {
    cluster_tool initdb --pgdata "$cluster_root/$1" --username visbench --auth trust --no-sync \
        --locale C --encoding UTF8
    printf '%s\n' "listen_addresses=''" fsync=off autovacuum=off "${@:2}" >>"$cluster_root/$1/postgresql.conf"
}

cluster_conninfo() {
    echo "host='$cluster_root/$1.run' port=5432 user=visbench dbname=postgres"
}

# The server gets a session of its own, so that Ctrl-C reaches only us, and dies with us even on SIGKILL.
cluster_start() {
    local data=$cluster_root/$1
    cluster_as_owner mkdir -p "$data.run"
    env --chdir=/ setsid setpriv "${cluster_owner[@]}" --pdeathsig QUIT -- \
        "$cluster_bin/postgres" -D "$data" -k "$data.run" -p 5432 </dev/null >>"$data.log" 2>&1 &
    cluster_pids[$1]=$!
    until "$cluster_bin/pg_isready" --quiet --dbname "$(cluster_conninfo "$1")"; do
        kill -0 "${cluster_pids[$1]}" 2>/dev/null ||
            cluster_fail 1 "the server did not start: $(tail -n 5 "$data.log")"
        sleep 0.05
    done
}

# cluster_stop NAME SIGNAL: INT shuts down cleanly, and QUIT is as good as a crash.
cluster_stop() {
    kill -"$2" "${cluster_pids[$1]}" 2>/dev/null || true
    wait "${cluster_pids[$1]}" || true
    unset "cluster_pids[$1]"
}

# cluster_psql NAME [ARGUMENT...]
cluster_psql() {
    "$cluster_bin/psql" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 \
        --dbname "$(cluster_conninfo "$1")" "${@:2}"
}

# cluster_admit_module NAME MODULE lets the module load in this cluster, and declares its functions.
# The server gets a copy, since it may not be able to read the checkout.
cluster_admit_module() {
    install -m 755 "$2" "$cluster_root/$1/visbench.so"
    install -m 644 <(printf %s "$cluster_root/$1") "$cluster_root/$1/visbench-throwaway"
    cluster_psql "$1" --set module="$cluster_root/$1/visbench.so" \
        --file "$(dirname "${BASH_SOURCE[0]}")/module/functions.sql"
}

# Not to be cut short by a second Ctrl-C.
clusters_remove() {
    trap '' INT TERM HUP PIPE
    local name
    for name in "${!cluster_pids[@]}"; do cluster_stop "$name" QUIT; done
    [ -z "$cluster_root" ] || rm -rf "$cluster_root"
}

# A signal must lead to the caller's EXIT trap, and only once the command in the foreground has finished.
trap 'exit 130' INT
trap 'exit 143' TERM
trap 'exit 129' HUP
trap 'exit 141' PIPE
