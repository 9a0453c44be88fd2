/* One line on standard error that is redrawn in place. Where that is no terminal, there is none. */
#pragma once

#include "measure/measurement.h"

struct progress {
    bool shown;
    uint64_t start_ns, drawn_ns;
    uint64_t rows_done, rows_total;
};

struct progress progress_start(uint64_t rows_total);
void progress_draw(struct progress *progress, const struct case_info *info);
void progress_erase(const struct progress *progress);
