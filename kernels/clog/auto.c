/* Gathers only where they are fast, and prefetches only where a batch is likely to miss the caches. */
#include "clog/parts.h"

EACH_ISA(DECLARE_CLOG_KERNEL, clog_flat)
EACH_ISA(DECLARE_CLOG_KERNEL, clog_flat_prefetch)
EACH_ISA(DECLARE_CLOG_KERNEL, clog_gather)
EACH_ISA(DECLARE_CLOG_KERNEL, clog_gather_prefetch)

static void read_batch(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                       uint8_t *committed)
{
    const bool scattered = clog_outgrows_caches(&reader->logs->clog) && count > 0 &&
                           (xids[0] ^ xids[count / 2]) >= CLOG_XIDS_PER_PAGE / 32;
    const struct clog_kernel *kernel;

    if (scattered)
        kernel = cpu_gathers() == GATHERS_SLOW ? PREFERRED_BUILD(clog_flat_prefetch)
                                               : PREFERRED_BUILD(clog_gather_prefetch);
    else
        kernel = cpu_gathers() == GATHERS_FAST ? PREFERRED_BUILD(clog_gather) : PREFERRED_BUILD(clog_flat);
    kernel->read(reader, xids, count, committed);
}

const struct clog_kernel clog_auto = {KERNEL_ID(ROLE_CHOICE, "auto"), read_batch, clog_read_flat};
