#!/usr/bin/env bash
# visscan is installed only on request, into its server's library folder, and exports only its entry points.
# shellcheck source=tests/lib.sh
source tests/lib.sh

pg_config=$(sed -n 's/^VISBENCH_PG_CONFIG:[A-Z]*=//p' "$BUILD_DIR/CMakeCache.txt")
installed=$scratch/asked$("$pg_config" --pkglibdir)/visscan.so

DESTDIR=$scratch/asked expect_status 0 cmake --install "$BUILD_DIR" --component visscan
[ "$(find "$scratch/asked" -type f)" = "$installed" ] || fail "installed $(find "$scratch/asked" -type f)"

DESTDIR=$scratch/plain expect_status 0 cmake --install "$BUILD_DIR" --prefix /prefix
[ "$(ls "$scratch/plain")" = prefix ] || fail "a plain install wrote outside its prefix"

exported=$(nm --dynamic --defined-only --format=just-symbols "$installed" | LC_ALL=C sort | paste -sd ' ')
[ "$exported" = 'Pg_magic_func _PG_init' ] || fail "it exports $exported"
