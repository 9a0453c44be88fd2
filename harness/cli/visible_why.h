/* visible --why: the rule that decided one tuple, in words. */
#pragma once

#include "workloads/capture/reader.h"

/* ctid is what the user typed, such as "(0,1)". On failure nothing has been printed. */
bool visible_explain(const struct capture *capture, const char *ctid, struct error *err);
