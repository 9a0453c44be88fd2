#!/bin/bash
# visbench visible: its answers, --snapshot and --why.
# shellcheck source=tests/workloads/captures.sh
source tests/workloads/captures.sh

# expect_rows 'CTID...' ARGUMENT...
expect_rows() {
    local want=$1
    shift
    expect_status 0 "$VISBENCH" visible "$@"
    [ "$(xargs <"$scratch/out")" = "$want" ] || fail "visible $* gave $(xargs <"$scratch/out"), not $want"
}

# expect_why CTID REGEX [ARGUMENT...] matches $copy's explanation, as one line.
expect_why() {
    expect_status 0 "$VISBENCH" visible "$copy" --why "$1" "${@:3}"
    tr '\n' ' ' <"$scratch/out" >"$scratch/why"
    expect_text "$scratch/why" "$2"
}

# It writes no hints back.
fresh examples/captures/hot-pruned
expect_status 0 "$VISBENCH" visible "$copy"
cmp "$scratch/out" examples/captures/hot-pruned/expected.ctid
diff -r -x expected.ctid "$copy" examples/captures/hot-pruned

# Logs that no rule needs may be absent; text may come from Windows; block numbers stay true.
fresh "$chain"
rm -r "$copy"/pg_*
printf '\xEF\xBB\xBF18\r\n' >"$copy/PG_VERSION"
sed -i 's/$/\r/' "$copy/snapshot"
printf 'format_version = 1\r\nfirst_block = 4294967294\r\n' >"$copy/capture.ini"
expect_rows '(4294967294,2)' "$copy"
expect_why '(4294967294,2)' ' is visible'
expect_refusal 'has blocks 4294967294 to 4294967294, not 0' "$VISBENCH" visible "$copy" --why '(0,2)'
: >"$copy/heap"
expect_rows '' "$copy"

expect_rows '' "$chain" --snapshot 793:793:
expect_rows '(0,1)' "$chain" --snapshot 794:797:794,795
expect_rows '(0,1)' "$chain" --snapshot 4294968090:4294968090:
expect_refusal '--snapshot: xip entry 799 is outside' "$VISBENCH" visible "$chain" --snapshot 794:797:799
expect_refusal '--snapshot: no colon' "$VISBENCH" visible "$chain" --snapshot 794

# With 795 made a committed sub-XID of 794, text that lists only 794 must hide it too.
fresh "$chain"
poke pg_xact/0000 $((795 / 4)) 1 0x55
expect_rows '(0,3)' "$copy" --snapshot 797:797:
expect_why '(0,2)' 'not visible.*xmax 795, committed before.*pg_xact says.*set the hint bit XMAX_COMMITTED' \
    --snapshot 797:797:
poke pg_subtrans/0000 $((795 * 4)) 4 794
expect_rows '(0,1)' "$copy" --snapshot 794:797:794
expect_why '(0,3)' 'not visible.*subtransaction of 794' --snapshot 794:797:794

fresh "$chain"
expect_why '(0,1)' '^\(0,1\) is not visible.*xmin 793, committed.*xmax 794, committed.*hint bit'
expect_why ' 0, 2 ' '^\(0,2\) is visible.*xmax 795, counts as running: the snapshot lists it in xip'
expect_why '(0,3)' 'not visible.*xmin 795, counts as running.*whatever its xmax'
expect_why '(0,2)' "at or after the snapshot's xmax, 794.*has committed since" --snapshot 794:794:
expect_why '(0,3)' 'not visible.*so it crashed.*XMIN_INVALID' --snapshot 797:797:
poke heap $((chain_tuple_at[1] + 20)) 2 0x0390
expect_why '(0,1)' 'is visible.*is frozen.*only locks it'
poke heap 10 2 4
expect_why '(0,3)' 'is visible.*all-visible'
poke heap 24 4 $((2 << 15 | 2))
poke heap 28 4 $((3 << 15))
poke heap 32 4 0
expect_why '(0,1)' 'not visible.*redirect to \(0,2\)'
expect_why '(0,2)' 'not visible.*dead line pointer'
expect_why '(0,3)' 'not visible.*unused'
for ctid in '(0,0)' '(0,1' '(-1,1)' '(0,1)x' '(4294967296,1)' ''; do
    expect_refusal 'is not a ctid' "$VISBENCH" visible "$chain" --why "$ctid"
done
expect_refusal 'no \(0,4\).*3 line pointers' "$VISBENCH" visible "$chain" --why '(0,4)'

# An explanation reaches the server's verdict, through multixacts too.
capture=tests/fixtures/multixact-updaters-pg18
for line in {1..40}; do
    "$VISBENCH" visible "$capture" --why "(0,$line)"
done >"$scratch/why"
expect_text "$scratch/why" 'deleter, XID [0-9]+ of multixact [0-9]+,'
diff <(sed -n 's/ is visible\.$//p' "$scratch/why") <(grep -E '^\(0,([1-3]?[0-9]|40)\)' "$capture/expected.ctid")

for kernel in $("$VISBENCH" list --json | jq -r '.suites[] | select(.name == "page") | .kernels[]
        | select((.available | not) or (.name | startswith("limit-"))) | .name'); do
    expect_refusal 'hardware ceiling|this CPU lacks' "$VISBENCH" visible "$chain" --kernel "$kernel"
done
expect_refusal 'too few arguments' "$VISBENCH" visible
if "$VISBENCH" visible "$chain" >/dev/full 2>"$scratch/err"; then fail "a full disk went unnoticed"; fi
expect_text "$scratch/err" 'cannot write'
