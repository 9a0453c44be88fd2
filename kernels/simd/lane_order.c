#include "simd/lane_order.h"

_Alignas(64) uint8_t lane_order[256][8];

__attribute__((constructor)) static void fill_lane_order(void)
{
    for (unsigned mask = 0; mask < 256; mask++) {
        unsigned count = 0;

        for (uint8_t lane = 0; lane < 8; lane++)
            if (mask >> lane & 1)
                lane_order[mask][count++] = lane;
    }
}
