# shellcheck shell=bash
# Sourced by the tests of the commands that read captures.
# shellcheck source=tests/lib.sh
source tests/lib.sh

# Its three tuples are (793, 794), (794, 795) and (795, 0). 795 is running; only the first two are hinted.
chain=examples/captures/update-chain
# shellcheck disable=SC2034
chain_tuple_at=(0 8144 8096 8048)
copy="$scratch/a copy"

# A refusal names the kernels that this CPU can run.
expect_refusal 'use one of reference, ' "$VISBENCH" visible "$chain" --kernel none
# shellcheck disable=SC2034 # for the caller
read -ra kernels < <(sed 's/.*use one of //; s/,//g' "$scratch/err")

# fresh CAPTURE makes $copy a writable copy. It lacks the server's answer, which an edit would contradict.
fresh() {
    rm -rf "$copy"
    cp -r "$1" "$copy"
    chmod -R u+w "$copy"
    rm "$copy/expected.ctid"
}

# poke FILE OFFSET BYTES VALUE writes a little-endian number into a file of $copy.
poke() {
    local i text=""
    for ((i = 0; i < $3; i++)); do
        printf -v text '%s\\x%02x' "$text" $(($4 >> 8 * i & 255))
    done
    printf '%b' "$text" | dd of="$copy/$1" bs=1 seek="$2" conv=notrunc status=none
}
