/* visible --why: the rule that decided one tuple, in words. */
#pragma once

#include "workloads/capture/reader.h"

struct ctid {
    uint32_t block;
    unsigned line;
};

/* text is what the user typed, such as "(0,1)". */
bool why_parse(const char *text, struct ctid *ctid, struct error *err);

/* On failure nothing has been printed. */
bool why_explain(const struct capture *capture, struct ctid ctid, struct error *err);
