#include "suites/xid_check.h"

#include "history/history.h"

#define TRANSACTIONS 128u
#define TRANSACTIONS_A_PLAYER_MIN 2u
#define FIRST_XID ((UINT64_C(1) << 32) - 100)

bool check_manager(const struct xact_design *design, struct team *team, uint64_t seed, struct error *err)
{
    const struct history_plan plan = {design, team->size,
                                      (unsigned)max_u64(TRANSACTIONS / team->size, TRANSACTIONS_A_PLAYER_MIN),
                                      FIRST_XID, seed};
    struct history *history = history_create(&plan, err);

    if (history == NULL)
        return false;
    team->run(team, history_run, history);
    const bool sound = history_verify(history, err);

    history_free(history);
    return sound;
}
