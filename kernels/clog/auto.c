/* Picks a reader for each batch, from how near each other its XIDs are and how large the log is. */
#include "clog/parts.h"
#include "clog/rivals.h"

static void read_batch(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                       uint8_t *committed)
{
    (cpu_gathers_fast() ? PREFERRED_BUILD(clog_gather) : PREFERRED_BUILD(clog_flat))
        ->read(reader, xids, count, committed);
}

const struct clog_kernel clog_auto = {{"auto", ISA_SCALAR}, read_batch, clog_read_flat};
