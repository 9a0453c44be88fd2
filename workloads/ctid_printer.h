/* Prints one (block,offset) a line. A printf for each row would take longer than finding the rows. */
#pragma once

#include <stdio.h>

#include "mvcc/page.h"

#define CTID_BUFFER_BYTES (1u << 16)

/* Half of a ctid, padded so that it is copied with one move. */
struct ctid_part {
    char text[15];
    uint8_t length;
};

struct ctid_printer {
    FILE *file;
    struct ctid_part endings[PAGE_LINES_MAX + 1]; /* by offset number */
    size_t used;
    char buffer[CTID_BUFFER_BYTES + (PAGE_LINES_MAX + 1) * 2 * sizeof(struct ctid_part)];
};

void ctid_printer_start(struct ctid_printer *printer, FILE *file);

/* Neither count nor any offset number may pass PAGE_LINES_MAX. Both return false, with errno, if a write
 * fails. */
bool ctid_printer_add(struct ctid_printer *printer, uint32_t block, const uint16_t *offsets, size_t count);
bool ctid_printer_flush(struct ctid_printer *printer);

/* Puts the text at the buffer's end without adding it, for a caller that only compares. Returns its length.
 */
size_t ctid_printer_format(struct ctid_printer *printer, uint32_t block, const uint16_t *offsets,
                           size_t count);
