#!/usr/bin/env bash
# Where results go, and what becomes of an earlier file.
# shellcheck source=tests/run/lib.sh
. tests/run/lib.sh

# A --full run would take minutes, so these are refused before it starts.
expect_refusal 'missing/result.json.*No such file' timeout 20 "$VISBENCH" run --full -o "$scratch/missing/result.json"
expect_refusal "$scratch.*directory" timeout 20 "$VISBENCH" run --full -o "$scratch"
expect_refusal 'cannot write .*No such file' timeout 20 "$VISBENCH" run --full -o ''

mkdir "$scratch/a b"
cp "$VISBENCH" "$scratch/a b/vis bench"
expect_status 0 "$scratch/a b/vis bench" run "${small[@]}" -o "$scratch/a b/my result.json"
expect_result '.benchmarks | length == 3' "$scratch/a b/my result.json"

# Nobody reads either stream.
exec {closed}> >(:)
wait $!
"$VISBENCH" run "${small[@]}" -o "$result" 1>&"$closed" 2>&"$closed" || true
expect_result '.benchmarks | length == 3'

# A file may hold 1 KiB. Passing that is a write error if its signal is ignored, and otherwise a kill.
cp "$result" "$scratch/earlier"
status=0
(trap '' XFSZ && ulimit -f 1 && exec "$VISBENCH" run "${small[@]}" -o "$result" 2>"$scratch/err") | cat >"$scratch/out" || status=$?
[ "$status" = 1 ] || fail "a full disk gave status $status"
expect_text "$scratch/err" 'result.json.*too large'
expect_text "$scratch/out" limit-read
if (ulimit -c 0 -f 1 && "$VISBENCH" run "${small[@]}" -o "$result"; exit $?) >/dev/null 2>&1; then
    fail "the run was not killed"
fi
cmp "$result" "$scratch/earlier" || fail "a failed save damaged the earlier file"

unprivileged=()
if [ "$(id -u)" = 0 ]; then
    unprivileged=(setpriv --reuid 65534 --regid 65534 --clear-groups)
fi
chmod 755 "$scratch" "$scratch/a b" "$scratch/a b/vis bench"
mkdir -m 777 "$scratch/open"
mkdir -m 555 "$scratch/shut"
expect_status 0 "${unprivileged[@]}" "$scratch/a b/vis bench" run "${small[@]}" -o "$scratch/open/result.json"
expect_result '.context.pinned' "$scratch/open/result.json"
cd "$scratch/shut"
expect_refusal 'results/local: Permission denied; name a file with -o' "${unprivileged[@]}" "$scratch/a b/vis bench" run
expect_refusal 'Permission denied' "${unprivileged[@]}" "$scratch/a b/vis bench" run -o result.json
