#!/usr/bin/env bash
# The example in docs/adding-a-kernel.md, built as that page says, is listed, checked, timed and plotted.
# shellcheck source=tests/lib.sh
. tests/lib.sh

program=$BUILD_DIR/tests/kernels/visbench_added

expect_status 0 "$program" list --json
jq -e '.suites[] | select(.name == "snapshot") | .kernels | any(.name == "signature" and .available)' \
    "$scratch/out" >/dev/null || fail "the kernel is not listed"

expect_status 0 "$program" run --quick --filter 'snapshot/running-(1|4)/(signature|pg-model)/' -o "$scratch/result.json"
expect_text "$scratch/result.json" '"snapshot/running-4/signature/threads:1"'

expect_status 0 "$program" plot "$scratch/result.json" -o "$scratch/plots"
grep -rq --include='*.svg' signature "$scratch/plots" || fail "no figure shows the kernel"
