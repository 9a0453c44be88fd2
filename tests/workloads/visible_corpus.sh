#!/bin/bash
# Every page kernel on a larger set of real captures, where there is one.
# shellcheck source=tests/workloads/captures.sh
source tests/workloads/captures.sh

archive=${VISBENCH_CAPTURES:-../shared/captures.tar.zst}
[ -f "$archive" ] || exit 77
mkdir "$scratch/corpus"
tar --zstd -xf "$archive" -C "$scratch/corpus" --no-same-permissions
chmod -R u+w "$scratch/corpus"
mapfile -t captures < <(find "$scratch/corpus" -name expected.ctid -printf '%h\n')
[ "${#captures[@]}" -gt 0 ] || fail "$archive holds no capture"
check_answers "${captures[@]}"
echo "${#captures[@]} captures agree"
