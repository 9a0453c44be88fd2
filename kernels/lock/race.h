/* Marks a place where losing the CPU would expose a wrong protocol. Only the tests' build stops there. */
#pragma once

void race_pause(void);

#ifdef PAUSE_AT_RACES
#define RACE_POINT() race_pause()
#else
#define RACE_POINT() ((void)0)
#endif
