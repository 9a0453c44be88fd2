#!/bin/bash
# visbench inspect: its counts and its advice, on captures that are edited by hand.
# shellcheck source=tests/workloads/captures.sh
source tests/workloads/captures.sh

# expect_census CAPTURE JQ_CONDITION
expect_census() {
    expect_status 0 "$VISBENCH" inspect --json "$1"
    jq -e "$2" "$scratch/out" >/dev/null || fail "not $2 in $(jq -c . "$scratch/out")"
}

# expect_conclusion CAPTURE REGEX
expect_conclusion() {
    expect_status 0 "$VISBENCH" inspect "$1"
    head -n 1 "$scratch/out" >"$scratch/first"
    expect_text "$scratch/first" "$2"
}

# repeat_heap DOUBLINGS makes $copy's table large enough for its causes to matter.
repeat_heap() {
    for _ in $(seq "$1"); do
        cat "$copy/heap" "$copy/heap" >"$scratch/pages"
        mv "$scratch/pages" "$copy/heap"
    done
}

# with_facts LINE... replaces $copy's capture.ini.
with_facts() {
    printf '%s\n' "$@" >"$copy/capture.ini"
}

expect_census "$chain" '.tuples == {total: 3, visible: 1, frozen: 0, hinted: 2, needing_clog: 0, needing_hint: 0,
    in_window: 2, locked: 0, multixact: 0, needing_members: 0, running: 2, uncommitted: 1, aborted: 0, deleted: 1,
    dead: null, held_back: null}
    and .snapshot == {xmin: 795, xmax: 797, window: 2, xip: 1, subxip: 0, overflowed: false, standby: false}
    and .oldest_unfrozen == {xid: 793, age: null, room: null} and .clog.pages == 0'

fresh "$chain"
printf 'next_xid = 200001000\noldest_xid = 700\nhorizon = 795\n' >"$copy/capture.ini"
expect_census "$copy" '.tuples.dead == 1 and .tuples.held_back == 0 and .cluster_oldest_unfrozen.age == 200000300
    and .oldest_unfrozen == {xid: 793, age: 200000207,
        room: {vacuum: -207, warn: 1907483440, stop: 1944483440, wrap: 1947483440}}'
expect_conclusion "$copy" '^No cause of slow scans is in the 1 captured page'
expect_text "$scratch/out" 'it is assumed that these pages are the whole table'
expect_text "$scratch/out" ' 300 XIDs PAST a forced vacuum of some table'
with_facts 'next_xid = 191000700' 'relfrozenxid = 700' 'freeze_max_age = 200000000' 'horizon = 794'
expect_census "$copy" '.tuples.dead == 0 and .tuples.held_back == 1 and .relfrozenxid.age == 191000000
    and .oldest_unfrozen.room.vacuum == 9000000'
expect_conclusion "$copy" '^No cause'
expect_text "$scratch/out" ' 9,000,000 XIDs before a forced vacuum of this table'

fresh "$chain"
poke heap $((chain_tuple_at[1] + 20)) 2 0
poke heap $((chain_tuple_at[2] + 20)) 2 0x0390
expect_census "$copy" '(.tuples | [.needing_clog, .needing_hint, .frozen, .locked] == [1, 1, 1, 1]) and .clog.pages == 1'
poke heap 10 2 4
expect_census "$copy" '.pages.all_visible == 1 and .tuples.visible == 3 and .tuples.needing_clog == 0 and .causes == []'
truncate -s 16M "$copy/heap"
expect_conclusion "$copy" '^Slow to scan: 99% of pages hold no row; run VACUUM, which cuts the last 2,047 pages'
cat "$chain/heap" >>"$copy/heap"
expect_conclusion "$copy" 'hold no row;.* run VACUUM FULL, which locks out'
# Pages that do not fit in shared buffers cost more.
expect_census "$copy" '.estimate.steps.page_read.scan == 0'
with_facts 'table_blocks = 2049' 'shared_buffers = 49'
expect_census "$copy" '.estimate.steps.page_read.scan | round == 2000'
: >"$copy/heap"
with_facts 'table_blocks = 0'
expect_conclusion "$copy" '^Nothing'

# Before 9.4, freezing set xmin to 2 and left the flags alone.
fresh "$chain"
poke heap "${chain_tuple_at[2]}" 4 2
expect_census "$copy" '.tuples.frozen == 1 and .tuples.hinted == 1'

# Tuples on 33 clog pages, twice over. The newest page keeps one of the 32 buffers.
fresh "$chain"
truncate -s 256K "$copy"/pg_xact/000{0,1}
sed -i 's/:79[57]$/&0000/' "$copy/snapshot"
poke heap $((chain_tuple_at[3] + 20)) 2 0x0800
for page in {0..32}; do
    poke heap "${chain_tuple_at[3]}" 4 $((page * 32768 + 795))
    poke heap $((chain_tuple_at[2] + 20)) 2 0x0900
    cat "$copy/heap"
done >"$scratch/33 pages"
mv "$scratch/33 pages" "$copy/heap"
repeat_heap 1
# In banks, the 17 even pages overrun their 16 buffers, but the 16 odd ones fit theirs.
with_facts "next_xid = $((244 * 32768 + 9))"
expect_census "$copy" '.clog == {pages: 33, buffers: 32, lookups: 66, reads: 34}'
with_facts "next_xid = $((245 * 32768 + 9))"
expect_census "$copy" '.clog.reads == 66'
with_facts 'transaction_buffers = 48'
expect_census "$copy" '.clog.buffers == 48 and .clog.reads == 0'
echo 16 >"$copy/PG_VERSION"
with_facts 'transaction_buffers = 33'
expect_census "$copy" '.clog.reads == 66'
with_facts 'transaction_buffers = 34'
expect_census "$copy" '.clog.reads == 0'

# The advice for each holder of the horizon. The deleter of the first tuple, 794, is held back.
fresh "$chain"
head -c 8192 /dev/zero >"$copy/heap"
dd if="$chain/heap" of="$copy/heap" bs=24 count=1 conv=notrunc status=none
dd if="$chain/heap" of="$copy/heap" bs=1 skip="${chain_tuple_at[1]}" seek=32 count=24 conv=notrunc status=none
poke heap 12 4 $((32 << 16 | 28))
poke heap 24 4 $((8160 << 17 | 1 << 15 | 32))
repeat_heap 11
cat "$chain/heap" >>"$copy/heap"
expect_conclusion "$copy" '^Slow to scan: 2,049 rows \(99%\) are deleted.*run VACUUM once no old snapshot needs them'
while IFS='|' read -r holder detail advice; do
    with_facts 'horizon = 794' "${holder:+horizon_holder = $holder}" "$detail"
    expect_conclusion "$copy" "vacuum must keep all of them; $advice.* horizon at XID 794.*, then run VACUUM"
done <<'END'
||end the transaction or replication slot that
process|horizon_pid = 42|end the transaction of process 42,
prepared|horizon_xid = 794|commit or roll back the prepared transaction with XID 794,
slot||drop the unused replication slot
slot|horizon_pid = 42|end the oldest transaction on the standby that WAL sender process 42 serves
standby|horizon_pid = 42|end the oldest transaction on the standby that WAL sender process 42 serves
deferral||lower vacuum_defer_cleanup_age
END

# Captures of release 0.1.0 have no facts.
expect_census tests/fixtures/xid-wraparound-overflow-pg18 '.snapshot.window == 363 and .subtrans.pages == 2
    and .oldest_unfrozen.xid > 4e9 and .causes[0].name == "subxid-overflow"
    and (.conclusion | test("XID [0-9]+, which (has|each have) over 64"))'
expect_census examples/captures/hot-pruned '.causes == []'
fresh tests/fixtures/multixact-updaters-pg18
repeat_heap 5
expect_census "$copy" '.causes[0].name == "multixacts" and .tuples.multixact >= .tuples.needing_members'
expect_census tests/fixtures/standby-pg15 '.postgres == 15 and .snapshot.standby and .snapshot.xip == 0'
expect_census examples/captures/hot-pruned '.line_pointers | .unused > 0 and .redirect > 0 and .dead > 0'
