#!/usr/bin/env bash
# Affinity masks, and topologies that are not the machine's.
# shellcheck source=tests/run/lib.sh
. tests/run/lib.sh

first=$(allowed_cpus | sed -n 1p)
last=$(allowed_cpus | tail -n 1)

expect_status 0 taskset -c "$last" "$VISBENCH" run --quick --repetitions 1 -o "$result" \
    --filter 'core-to-core|latency-16k|xid/begin-commit/auto'
expect_result ".context.cpus == [$last] and .context.pinned and all(.benchmarks[]; .threads == 1)"
expect_result '[.benchmarks[].suite] == ["xid", "machine"]'
expect_result '.context.skipped[0] | .kernel == "limit-core-to-core" and .reason == "needs 2 CPUs, and the run has 1"'
expect_text "$scratch/out" 'needs 2 CPUs'

if [ "$first" != "$last" ]; then
    expect_refusal "CPU $first is offline or not allowed" taskset -c "$last" "$VISBENCH" run --pin "$first" -o "$result"
    expect_status 0 "$VISBENCH" run "${small[@]}" --pin "$last,$first" -o "$result"
    expect_result ".context.cpus == [$last, $first] and .context.placement == \"list\""
fi

# Eight threads on one CPU finish, and are marked.
expect_status 0 taskset -c "$last" "$VISBENCH" run --quick --repetitions 1 --threads 8 -o "$result" \
    --filter 'stream-16k|xid/begin-commit/'
expect_result 'all(.benchmarks[]; .threads == 8 and .oversubscribed == 1) and (.benchmarks | length > 2)'
expect_text "$scratch/out" oversubscribed

# Binding does nothing under these. The first knows no cache sizes.
expect_status 0 env HWLOC_SYNTHETIC="pack:2 core:$((last + 96)) pu:2" "$VISBENCH" run --quick --repetitions 1 \
    --filter 'machine/(stream-16k|latency-16k)|clog/span-1m/auto|page/bulk-hinted/auto' -o "$result"
expect_result '.context | (.pinned | not) and .caches == [] and .machine.line_bytes == null'
expect_result ".context.cpus | length == $(allowed_cpus | wc -l)"
expect_text "$scratch/out" 'NOT PINNED'
if [ "$first" -le 5 ]; then
    expect_status 0 env HWLOC_XMLFILE=tests/measure/hybrid.xml "$VISBENCH" run "${small[@]}" -o "$result"
    expect_result '.context | (.pinned | not) and .machine.line_bytes == 128'
fi
