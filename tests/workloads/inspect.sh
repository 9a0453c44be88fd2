#!/bin/bash
# visbench inspect: the census and its closing line.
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
    tail -n 1 "$scratch/out" >"$scratch/last"
    expect_text "$scratch/last" "$2"
}

expect_census "$chain" '.tuples == {total: 3, visible: 1, frozen: 0, hinted: 2, needing_clog: 0, needing_hint: 0,
    in_window: 2, locked: 0, multixact: 0, needing_members: 0, running: 2, aborted: 0, deleted: 1,
    dead: null, held_back: null}
    and .snapshot == {xmin: 795, xmax: 797, window: 2, xip: 1, subxip: 0, overflowed: false, standby: false}
    and .oldest_unfrozen == {xid: 793, age: null, room: null} and .clog.pages == 0'

fresh "$chain"
printf 'next_xid = 200001000\noldest_xid = 700\nhorizon = 795\n' >"$copy/capture.ini"
expect_census "$copy" '.tuples.dead == 1 and .tuples.held_back == 0 and .cluster_oldest_unfrozen.age == 200000300
    and .oldest_unfrozen == {xid: 793, age: 200000207,
        room: {vacuum: -207, warn: 1907483440, stop: 1944483440, wrap: 1947483440}}'
expect_conclusion "$copy" '^Slow to scan: 33% of rows are deleted or rolled back; run VACUUM\.$'
expect_text "$scratch/out" ' 207 XIDs PAST forced vacuum'
echo 'horizon = 794' >"$copy/capture.ini"
expect_census "$copy" '.tuples.dead == 0 and .tuples.held_back == 1'
expect_conclusion "$copy" 'holds the horizon at XID 794'

fresh "$chain"
poke heap $((chain_tuple_at[1] + 20)) 2 0
poke heap $((chain_tuple_at[2] + 20)) 2 0x0390
expect_census "$copy" '(.tuples | [.needing_clog, .needing_hint, .frozen, .locked] == [1, 1, 1, 1]) and .clog.pages == 1'
expect_conclusion "$copy" '33% of rows lack hint bits'
poke heap 10 2 4
expect_census "$copy" '.pages.all_visible == 1 and .tuples.visible == 3 and .tuples.needing_clog == 0 and .causes == []'
expect_conclusion "$copy" '^Nothing'
truncate -s 80K "$copy/heap"
expect_conclusion "$copy" '90% of pages hold no row'
: >"$copy/heap"
expect_conclusion "$copy" '^Nothing.*no pages'

# Tuples on 33 clog pages, twice over: one page more than the buffers, so each is read twice.
fresh "$chain"
truncate -s 256K "$copy"/pg_xact/000{0,1}
sed -i 's/:79[57]$/&0000/' "$copy/snapshot"
poke heap $((chain_tuple_at[3] + 20)) 2 0x0800
for page in {0..32}; do
    poke heap "${chain_tuple_at[3]}" 4 $((page * 32768 + 795))
    poke heap $((chain_tuple_at[2] + 20)) 2 0x0900
    cat "$copy/heap"
done >"$scratch/pages"
cat "$scratch/pages" "$scratch/pages" >"$copy/heap"
expect_census "$copy" '.clog == {pages: 33, buffers: 32, reads: 66}'
expect_conclusion "$copy" 'over 33 pages that do not fit 32 buffers'

expect_census tests/fixtures/xid-wraparound-overflow-pg18 '.snapshot.window == 363 and .subtrans.pages == 2
    and .oldest_unfrozen.xid > 4e9 and .causes[0].name == "subxid-overflow"'
expect_census tests/fixtures/multixact-updaters-pg18 '.causes[0].name == "multixacts"
    and .tuples.multixact >= .tuples.needing_members'
expect_census tests/fixtures/standby-pg15 '.postgres == 15 and .snapshot.standby and .snapshot.xip == 0'
expect_census examples/captures/hot-pruned '.line_pointers | .unused > 0 and .redirect > 0 and .dead > 0'
