#!/usr/bin/env bash
# A wrong kernel ends the run before anything of its case is timed.
# shellcheck source=tests/run/lib.sh
. tests/run/lib.sh

planted=("$BUILD_DIR/tests/run/visbench_planted" run --quick --repetitions 1 -o "$result")

for case in xip-64 xip-64-single; do
    expect_status 1 "${planted[@]}" --filter "snapshot/$case/"
    expect_text "$scratch/err" "snapshot/$case/planted/threads:1: failed its check and was not timed"
    [ ! -s "$scratch/out" ] || fail "times were printed"
    [ ! -e "$result" ] || fail "a result was saved"
done

expect_status 0 "${planted[@]}" --filter 'snapshot/xip-64/(reference|auto)/'
