#include "clog/parts.h"

uint8_t clog_read_plainly(const struct clog_reader *reader, uint32_t xid)
{
    struct fault fault = {0};

    return lookup_answer(xid_did_commit(reader->logs, xid, reader->floor, &fault), &fault);
}

void clog_read_singly(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                      uint8_t *committed)
{
    read_each(clog_read_flat, reader, xids, count, committed);
}
