/* The plain rule. */
#include "clog/parts.h"

static void read_batch(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                       uint8_t *committed)
{
    read_each(clog_read_plainly, reader, xids, count, committed);
}

const struct clog_kernel clog_reference = {KERNEL_ID(ROLE_REFERENCE, "reference"), read_batch,
                                           clog_read_plainly};
