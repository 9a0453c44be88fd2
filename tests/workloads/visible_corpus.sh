#!/bin/bash
# Compares every page kernel, and inspect's count of visible rows, with the server's answer on each committed
# capture. To add others, name directories that hold captures, as arguments or in VISBENCH_CAPTURES (A:B:C).
# shellcheck source=tests/workloads/captures.sh
source tests/workloads/captures.sh

IFS=: read -ra others <<<"${VISBENCH_CAPTURES:-}"
for directory in examples/captures tests/fixtures "$@" "${others[@]}"; do
    mapfile -t answers < <(find -H "$directory" -name expected.ctid)
    [ "${#answers[@]}" -gt 0 ] || fail "$directory holds no capture with an expected.ctid"
    for answer in "${answers[@]}"; do
        capture=${answer%/*}
        for kernel in "${kernels[@]}"; do
            expect_status 0 "$VISBENCH" visible "$capture" --kernel "$kernel"
            cmp -s "$scratch/out" "$answer" || fail "$kernel disagrees with the server on $capture"
        done
        expect_status 0 "$VISBENCH" inspect --json "$capture"
        expect_text "$scratch/out" "\"visible\": $(wc -l <"$answer"),"
    done
    echo "$directory: ${#kernels[@]} kernels agree with the server on ${#answers[@]} captures"
done
