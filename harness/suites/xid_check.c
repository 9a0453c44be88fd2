#include "suites/xid_check.h"

#include "history/history.h"

#define TRANSACTIONS 128u
#define TRANSACTIONS_A_THREAD_MIN 2u
#define FIRST_XID ((UINT64_C(1) << 32) - 100)

bool check_manager(const struct xact_design *design, struct thread_pool *pool, uint64_t seed,
                   struct error *err)
{
    const struct history_plan plan = {design, pool->size,
                                      (unsigned)max_u64(TRANSACTIONS / pool->size, TRANSACTIONS_A_THREAD_MIN),
                                      FIRST_XID, seed};
    struct history *history = history_create(&plan, err);

    if (history == NULL)
        return false;
    pool->run(pool, history_run, history);
    const bool sound = history_verify(history, err);

    history_free(history);
    return sound;
}
