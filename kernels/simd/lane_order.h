/* For instruction sets that cannot pack lanes themselves. */
#pragma once

#include <stdint.h>

/* lane_order[mask] starts with the numbers of the bits set in mask. Filled in before main(). */
extern uint8_t lane_order[256][8];
