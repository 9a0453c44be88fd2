/* The files of presets/, which the build embeds so that the program needs no data directory. */
#pragma once

struct preset {
    const char *name; /* NULL after the last */
    const char *text;
};

extern const struct preset presets[];
