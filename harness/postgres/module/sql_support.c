/* What the sql suite needs of the module. It calls these in a backend that is not timed. */
#include "postgres/module/backend.h"

#include <sched.h>

#include <access/htup_details.h>
#include <catalog/pg_type.h>
#include <utils/array.h>

#include "measure/thread_pool.h"

#pragma GCC visibility push(default)
PG_FUNCTION_INFO_V1(visbench_confine);
PG_FUNCTION_INFO_V1(visbench_clear_hints);
#pragma GCC visibility pop

/* The server may run as another user than the harness, which then cannot set its processes' CPUs. */
Datum visbench_confine(PG_FUNCTION_ARGS)
{
    const pid_t pid = PG_GETARG_INT32(0);
    cpu_set_t wanted[LINUX_CPUS_MAX / CPU_SETSIZE] = {0}, got[LINUX_CPUS_MAX / CPU_SETSIZE] = {0};
    Datum *cpus;
    int count;

    deconstruct_array(PG_GETARG_ARRAYTYPE_P(1), INT4OID, sizeof(int32), true, TYPALIGN_INT, &cpus, NULL,
                      &count);
    for (int i = 0; i < count; i++)
        CPU_SET_S(DatumGetInt32(cpus[i]), sizeof wanted, wanted);
    if (sched_setaffinity(pid, sizeof wanted, wanted) != 0 || sched_getaffinity(pid, sizeof got, got) != 0 ||
        !CPU_EQUAL_S(sizeof got, got, wanted))
        elog(ERROR, "cannot confine process %d to the chosen CPUs", (int)pid);
    PG_RETURN_VOID();
}

/* Takes the hints off a table that has only been loaded, which is far quicker than loading it again. */
Datum visbench_clear_hints(PG_FUNCTION_ARGS)
{
    Relation table = table_open(PG_GETARG_OID(0), AccessExclusiveLock);
    const BlockNumber blocks = RelationGetNumberOfBlocks(table);

    for (BlockNumber block = 0; block < blocks; block++) {
        const Buffer buffer = ReadBuffer(table, block);
        Page page = BufferGetPage(buffer);

        LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
        for (unsigned line = FirstOffsetNumber; line <= PageGetMaxOffsetNumber(page); line++)
            if (ItemIdIsNormal(PageGetItemId(page, line)))
                ((HeapTupleHeader)PageGetItem(page, PageGetItemId(page, line)))->t_infomask &=
                    ~HEAP_XMIN_COMMITTED;
        MarkBufferDirty(buffer);
        UnlockReleaseBuffer(buffer);
    }
    table_close(table, NoLock);
    PG_RETURN_VOID();
}
