/* Threads and histories for the transaction managers' tests. */
#pragma once

#include "xid/history.h"
#include "xid/kernel.h"

#define PLAYERS_MAX 8u
#define JUST_BEFORE_WRAP ((UINT64_C(7) << 32) - 300)

enum placement {
    ANY_CPU,
    ONE_CPU,
};

void run_players(unsigned count, enum placement placement, void (*play)(void *, unsigned), void *context);

/* Plays a history and verifies it. */
bool history_is_sound(const struct history_plan *plan, enum placement placement, struct error *err);

/* Fails the test unless every sound kernel passes the plan. */
void expect_sound_histories(struct history_plan plan, enum placement placement);
