#!/bin/bash
# A damaged capture is refused by file and place, with no rows printed.
# shellcheck source=tests/workloads/captures.sh
source tests/workloads/captures.sh

pruned=examples/captures/hot-pruned
multis=tests/fixtures/multixact-updaters-pg18
overflowed=tests/fixtures/xid-wraparound-overflow-pg18

refused() {
    expect_refusal "$1" "$VISBENCH" inspect "$copy"
    expect_refusal "$1" "$VISBENCH" visible "$copy"
}

refused_by_every_kernel() {
    local kernel
    refused "$1"
    for kernel in "${kernels[@]}"; do
        expect_refusal "$1" "$VISBENCH" visible "$copy" --kernel "$kernel"
    done
}

refused 'a copy: No such file'
touch "$copy"
refused 'a copy: not a directory'
for file in PG_VERSION snapshot heap; do
    fresh "$chain"
    rm "$copy/$file"
    refused "$file"
    mkfifo "$copy/$file"
    refused "a copy/$file: not a regular file"
done

fresh "$chain"
for version in 14 19 9.6 18x ''; do
    echo "$version" >"$copy/PG_VERSION"
    refused "PG_VERSION: unknown version \"$version\""
done

fresh $pruned
printf 'first_block = many\nformat_version = 2\n' >"$copy/capture.ini"
refused 'capture.ini: line 2: format_version 2 is newer'
printf 'format_version = 1\nhorizon = soon\n' >"$copy/capture.ini"
refused 'capture.ini: line 2: horizon is "soon"'
: >"$copy/capture.ini"
refused 'capture.ini: it sets no key'
echo 'first_block = 4294967290' >"$copy/capture.ini"
refused 'heap: from first_block 4294967290'

# The damage is in the last page, after more rows than any buffer holds.
fresh $pruned
for _ in {1..4}; do cat $pruned/heap; done >"$copy/heap"
cat "$chain/heap" >>"$copy/heap"
poke heap $((276 * 8192 + 28)) 4 $((48 << 17 | 1 << 15 | 8184))
refused 'heap: block 276: line pointer 2 leaves'

fresh "$chain"
truncate -s 4096 "$copy/heap"
refused 'heap: block 0 is torn'
truncate -s 8192 "$copy/heap"
refused 'heap: block 0: the page is torn'
fresh "$chain"
poke heap 18 2 0x4004
refused 'heap: block 0: .*block size 16384'

fresh "$chain"
sed -i 's/^xip:.*/xip:x/' "$copy/snapshot"
refused 'snapshot: line 9: xip must be'
fresh tests/fixtures/standby-pg15
sed -i '/^sx/d; s/^sof:0/sof:1/' "$copy/snapshot"
refused 'snapshot: line 10: .*lost its running XIDs'

fresh $overflowed
truncate -s 512K "$copy/pg_xact/0FFF"
refused 'pg_xact/0FFF: larger than a segment'
truncate -s 262143 "$copy/pg_xact/0FFF"
refused_by_every_kernel 'a copy/pg_xact/0FFF is missing or too short.*XID 42949[0-9]+, which tuple \([0-9]+,[0-9]+\)'
rm -r "$copy/pg_xact"
refused_by_every_kernel 'pg_xact/0000 is missing'

fresh $overflowed
rm "$copy/pg_subtrans/0000"
refused_by_every_kernel 'pg_subtrans/0000 is missing'
fresh "$chain"
sed -i '/^sxcnt/d; s/^sof:0/sof:1/' "$copy/snapshot"
poke pg_subtrans/0000 $((795 * 4)) 4 796
poke pg_subtrans/0000 $((796 * 4)) 4 795
refused_by_every_kernel 'pg_subtrans/0000 is corrupt: a cycle.*XID 795, which tuple \(0,2\)'
expect_refusal 'a cycle' "$VISBENCH" visible "$copy" --why '(0,3)'

for log in offsets members; do
    fresh $multis
    segment=("$copy/pg_multixact/$log"/*)
    : >"${segment[0]}"
    refused_by_every_kernel "pg_multixact/$log/${segment[0]##*/} is missing"
    truncate -s 256K "${segment[0]}"
    refused_by_every_kernel "pg_multixact/$log/${segment[0]##*/} is stale or corrupt"
done

# contradicted REGEX wants every command that reads $copy to fail, with no output, on its expected.ctid.
contradicted() {
    local command
    for command in inspect 'inspect --json' visible 'visible --why=0,1' "${kernels[@]/#/visible --kernel=}"; do
        # shellcheck disable=SC2086 # the command has options
        expect_status 1 "$VISBENCH" $command "$copy"
        expect_text "$scratch/err" "a copy/expected.ctid: the server $1"
        [ ! -s "$scratch/out" ] || fail "$command printed results that the server contradicts"
    done
}

fresh $pruned
cp $pruned/expected.ctid "$copy"
head -c "$(wc -c <$pruned/pg_xact/03EB)" /dev/zero >"$copy/pg_xact/03EB"
contradicted '(sees|does not see) \(1,[0-9]+\).*pg_xact has no status.*before a checkpoint'
# The server's answer is for the capture's own snapshot only.
expect_status 0 "$VISBENCH" visible "$copy" --snapshot 1052602144:1052602144:
expect_status 0 "$VISBENCH" visible "$copy" --snapshot 1052602144:1052602144: --why '(0,1)'

fresh $pruned
cp $pruned/expected.ctid "$copy"
truncate -s $((40 * 8192)) "$copy/heap"
contradicted 'sees \(40,[0-9]+\).*heap has no such tuple'

fresh $pruned
sed '$d' $pruned/expected.ctid >"$copy/expected.ctid"
contradicted "does not see \\$(tail -n 1 $pruned/expected.ctid | tr -d ')')\\).*cut short"
sed '3000s/.*/(1 row)/' $pruned/expected.ctid >"$copy/expected.ctid"
refused 'expected.ctid: line 3000: expected \(block,offset\)'

# The same answer as Windows or psql would save it, and longer than the buffer that it is read through.
{ printf '\xEF\xBB\xBF' && sed "s/.*/$(printf %40s '')&\r/" $pruned/expected.ctid; } >"$copy/expected.ctid"
expect_status 0 "$VISBENCH" visible "$copy"
cmp "$scratch/out" $pruned/expected.ctid
