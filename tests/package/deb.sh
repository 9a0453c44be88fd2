#!/usr/bin/env bash
# CPack's .deb, unpacked.
. tests/package/lib.sh

command -v dpkg-shlibdeps >/dev/null || { echo "skipped: this is not a Debian system" && exit 77; }

expect_status 0 cpack --config "$BUILD_DIR/CPackConfig.cmake" -B "$scratch/package"
package=$(echo "$scratch"/package/visbench_*.deb)
dpkg-deb --field "$package" Depends >"$scratch/depends"
for needed in gnuplot libc6 libhwloc libjemalloc libjansson libpopt libinih libpq; do
    expect_text "$scratch/depends" "$needed"
done
dpkg-deb --extract "$package" "$scratch/root"
try_program "$scratch/root/usr"
