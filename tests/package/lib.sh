# shellcheck shell=bash
# Sourced by the package tests, which each install in their own way.
. tests/lib.sh

# try_program PREFIX uses an installed visbench as its user would, far from any checkout.
try_program() (
    local installed=$1/bin/visbench shared=$1/share/visbench

    mkdir "$scratch/elsewhere"
    cd "$scratch/elsewhere"
    expect_status 0 "$installed" --version
    expect_text "$scratch/out" '^visbench [0-9]+\.[0-9]+\.[0-9]+'
    expect_status 0 "$installed" visible "$shared/captures/hot-pruned"
    cmp "$scratch/out" "$shared/captures/hot-pruned/expected.ctid"

    for workload in oltp "$shared/presets/frozen.ini"; do
        expect_status 0 "$installed" run page --quick --workload "$workload" --filter '/(auto|pg-model)/' -o run.json
        expect_text "$scratch/out" "$(basename "$workload" .ini)"
    done
    expect_status 0 "$installed" plot run.json -o report
    expect_text report/index.html frozen
    compgen -G 'report/*.svg' >/dev/null || fail "plot drew no figure"
)

# try_example PROGRAM PREFIX runs a build of examples/scan-page.
try_example() {
    local capture=$2/share/visbench/captures/update-chain

    expect_status 0 "$1" "$capture/heap" "$capture/pg_xact/0000" 795
    cmp "$scratch/out" "$capture/expected.ctid"
}
