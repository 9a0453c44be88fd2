#include "snapshot/sorted.h"

#include <string.h>

#define INSERTION_SORT_MAX 20u
#define RADIX_BITS_MAX 8u

static inline void append(void *target, uint32_t offset)
{
    uint32_t **end = target;

    *(*end)++ = offset;
}

static void insertion_sort(uint32_t *offsets, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t offset = offsets[i];
        size_t at = i;

        for (; at > 0 && offsets[at - 1] > offset; at--)
            offsets[at] = offsets[at - 1];
        offsets[at] = offset;
    }
}

static void radix_pass(const uint32_t *from, uint32_t *to, size_t count, unsigned shift, unsigned bits)
{
    const uint32_t digits = 1u << bits;
    uint32_t starts[1u << RADIX_BITS_MAX];
    uint32_t total = 0;

    memset(starts, 0, digits * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[from[i] >> shift & (digits - 1)]++;
    for (uint32_t digit = 0; digit < digits; digit++) {
        const uint32_t length = starts[digit];

        starts[digit] = total;
        total += length;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & (digits - 1)]++] = from[i];
}

/* Offsets have few bits, so a radix sort is several times faster than qsort(), and fairer to its users. */
static size_t sort_listed(const struct snapshot *snapshot, uint32_t *offsets, uint32_t *scratch)
{
    uint32_t *end = offsets;

    each_listed(snapshot, append, &end);
    const size_t count = (size_t)(end - offsets);
    const unsigned bits = log2_ceil(snapshot_window(snapshot));
    const unsigned passes = bits <= 2 * RADIX_BITS_MAX ? 2 : 4;
    const unsigned step = (bits + passes - 1) / passes;

    if (count <= INSERTION_SORT_MAX) {
        insertion_sort(offsets, count);
        return count;
    }
    for (unsigned pass = 0; pass < passes; pass += 2) {
        radix_pass(offsets, scratch, count, pass * step, step);
        radix_pass(scratch, offsets, count, (pass + 1) * step, step);
    }
    return count;
}

size_t sorted_bytes(const struct snapshot_request *request)
{
    return (2 * listed_count(request->snapshot) + 1) * sizeof(uint32_t);
}

void prepare_sorted(struct prepared_snapshot *prepared, const struct snapshot_request *request, void *memory)
{
    uint32_t *offsets = memory;
    const size_t count = sort_listed(request->snapshot, offsets, offsets + listed_count(request->snapshot));

    offsets[count] = NO_OFFSET;
    prepared->table = offsets;
    prepared->size = (uint32_t)count;
}
