#!/usr/bin/env bash
# A wrong kernel ends the run before anything of its case is timed.
# shellcheck source=tests/run/lib.sh
. tests/run/lib.sh

planted=("$BUILD_DIR/tests/run/visbench_planted" run --quick --repetitions 1 -o "$result")

for row in snapshot/xip-64{,-single}/wrong-xid \
    page/oltp-hinted/{wrong-line,libvisibility} page/oltp-unhinted/wrong-hints page/bulk-hinted/no-lines \
    hint/{in-place,packed}-unhinted-50/wrong-line hint/first-scan/wrong-hints; do
    expect_status 1 "${planted[@]}" --filter "^(${row%/*}/auto|$row)/"
    expect_text "$scratch/err" "$row/threads:1: failed its check and was not timed"
    [ ! -s "$scratch/out" ] || fail "times were printed"
    [ ! -e "$result" ] || fail "a result was saved"
done

# Where no hint is missing, those that are wrong only about hints are right.
expect_status 0 "${planted[@]}" --filter 'snapshot/xip-64/auto/|(page/oltp-hinted|hint/second-scan)/wrong-hints/'
expect_result '[.benchmarks[] | select(.threads == 1) | .kernel] == ["auto", "wrong-hints", "wrong-hints"]'
