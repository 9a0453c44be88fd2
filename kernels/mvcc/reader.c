#include "mvcc/reader.h"

#include "mvcc/tuple.h"

bool own_xact_search(const struct own_xact *own, uint32_t xid)
{
    size_t low = 0;
    size_t high = own->xid_count;

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (own->xids[middle] == xid)
            return true;
        if (own->xids[middle] - own->xids[0] < xid - own->xids[0])
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

struct combo_command own_xact_commands(const struct own_xact *own, const uint8_t *tuple, struct fault *fault)
{
    const uint32_t command = tuple_command(tuple);

    if (tuple_infomask(tuple) & HEAP_COMBOCID) {
        if (command < own->combo_count)
            return own->combos[command];
        fault_raise(fault, FAULT_COMBO_UNKNOWN, command);
    }
    return (struct combo_command){command, command};
}

bool reader_sees_running(const void *reader, uint32_t xid, struct fault *fault)
{
    const struct reader *self = reader;

    return snapshot_counts_running(self->snapshot, &self->logs->subtrans, xid, fault);
}

bool reader_sees_committed(const void *reader, uint32_t xid, struct fault *fault)
{
    const struct reader *self = reader;

    return xid_did_commit(self->logs, xid, self->snapshot->xmin, fault);
}

uint32_t reader_finds_updater(const void *reader, uint32_t multi, struct fault *fault)
{
    const struct reader *self = reader;

    return multi_updater(&self->logs->multis, multi, fault);
}
