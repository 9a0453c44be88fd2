/* The visscan.* settings. They can change between any two pages of an open cursor. */
#pragma once

#include <stdbool.h>

enum visscan_mode {
    MODE_OFF,
    MODE_SERVER, /* our scan, with the server's visibility test */
    MODE_AUTO,
};

extern struct settings {
    int mode; /* enum visscan_mode */
    bool verify;
    bool report;
} settings;
