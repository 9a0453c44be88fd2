#include "workloads/ctid_printer.h"

#include <string.h>

void ctid_printer_start(struct ctid_printer *printer, FILE *file)
{
    printer->file = file;
    printer->used = 0;
    for (unsigned offset = 0; offset <= PAGE_LINES_MAX; offset++) {
        struct ctid_part *ending = &printer->endings[offset];

        ending->length = (uint8_t)snprintf(ending->text, sizeof ending->text, "%u)\n", offset);
    }
}

static inline char *put(char *at, const struct ctid_part *part)
{
    return (char *)memcpy(at, part, sizeof *part) + part->length;
}

size_t ctid_printer_format(struct ctid_printer *printer, uint32_t block, const uint16_t *offsets,
                           size_t count)
{
    char *at = printer->buffer + printer->used;
    struct ctid_part start = {0};

    start.length = (uint8_t)snprintf(start.text, sizeof start.text, "(%u,", block);
    for (size_t i = 0; i < count; i++)
        at = put(put(at, &start), &printer->endings[offsets[i]]);
    return (size_t)(at - printer->buffer) - printer->used;
}

bool ctid_printer_add(struct ctid_printer *printer, uint32_t block, const uint16_t *offsets, size_t count)
{
    printer->used += ctid_printer_format(printer, block, offsets, count);
    return printer->used < CTID_BUFFER_BYTES || ctid_printer_flush(printer);
}

bool ctid_printer_flush(struct ctid_printer *printer)
{
    const size_t used = printer->used;

    printer->used = 0;
    return fwrite(printer->buffer, 1, used, printer->file) == used;
}
