#!/usr/bin/env bash
# cmake --install, into a prefix that is then moved: the program, its manual and the library.
. tests/package/lib.sh

prefix="$scratch/moved prefix"
cmake --install "$BUILD_DIR" --prefix "$scratch/prefix" >/dev/null
mv "$scratch/prefix" "$prefix"
try_program "$prefix"

LC_ALL=C.UTF-8 MANWIDTH=200 expect_status 0 man --warnings --manpath "$prefix/share/man" visbench
[ ! -s "$scratch/err" ] || fail "man warns: $(cat "$scratch/err")"
for command in $("$VISBENCH" --help | awk '/^  [a-z]/ { print $1 }'); do
    expect_text "$scratch/out" "visbench $command"
    for option in $("$VISBENCH" "$command" --help | sed -nE '/^Help options/q; s/^ {2,6}(-., )?(--[a-z-]+).*/\2/p'); do
        expect_text "$scratch/out" "$option"
    done
done

library=$(find "$prefix" -name libvisibility.so)
diff <(nm --dynamic --defined-only --format=just-symbols "$library" | sort) \
    <(sed -nE 's/^[a-z].*[ *](vis_[a-z_]+)\(.*/\1/p' "$prefix/include/visibility.h" | sort) ||
    fail "the library exports other symbols than its header declares"
if readelf --dynamic "$library" | grep NEEDED | grep -Ev '\[(libc|libpthread|ld-linux.*)\.so'; then
    fail "the library needs more than libc"
fi
clang -x c++ -Wall -Wextra -Wpedantic -Werror -fsyntax-only "$prefix/include/visibility.h"

example=$prefix/share/visbench/scan-page
cmake -S "$example" -B "$scratch/example" -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build "$scratch/example" >/dev/null
try_example "$scratch/example/scan-page" "$prefix"

# xargs undoes pkg-config's escaping of spaces.
PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs visibility |
    xargs cc -std=c11 -o "$scratch/scan-page" "$example/scan-page.c"
LD_LIBRARY_PATH=${library%/*} try_example "$scratch/scan-page" "$prefix"
