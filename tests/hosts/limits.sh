#!/usr/bin/env bash
# Little memory, a coarse clock and a busy machine.
# shellcheck source=tests/run/lib.sh
. tests/run/lib.sh

for cap in --as --data; do
    expect_status 0 prlimit "$cap=$((300 << 20))" "$VISBENCH" run --quick --repetitions 1 -o "$result" \
        --filter 'machine/latency-(16k|64m|512m)|page/bulk-hinted(-dram)?/auto/threads:1$'
    expect_result '[.benchmarks[].case] == ["bulk-hinted", "latency-16k", "latency-64m"]'
    expect_result '[.context.skipped[].case] == ["bulk-hinted-dram", "latency-512m"]'
    expect_text "$scratch/out" 'needs [0-9]+ MiB of memory'
done

echo 'pages = 100K' >"$scratch/large.ini"
expect_refusal 'large.ini: the workload needs [0-9]+ MiB of memory' \
    prlimit --as=$((300 << 20)) "$VISBENCH" run --workload "$scratch/large.ini" -o "$result"

# The second tick is longer than a pass.
for tick in 40 20000; do
    expect_status 0 env TICK_NS=$tick LD_LIBRARY_PATH="$BUILD_DIR/tests/hosts" LD_PRELOAD=libcoarse_clock.so \
        "$VISBENCH" run "${small[@]}" -o "$result"
    expect_result ".context.clock.tick_ns >= $tick and all(.benchmarks[]; .real_time > 0.01)"
    expect_text "$scratch/out" 'clock is coarse'
done

spinners=()
for _ in $(seq $(($(nproc) / 16 + 1))); do
    timeout 60 sh -c 'while :; do :; done' &
    spinners+=($!)
done
expect_status 0 "$VISBENCH" run "${small[@]}" -o "$result"
kill "${spinners[@]}"
expect_text "$scratch/out" 'machine was loaded'
