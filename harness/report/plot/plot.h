/* Figures and a page, from one run or from many. */
#pragma once

#include "report/run.h"

/* The format's usual spelling, or NULL if there is no such format. */
const char *plot_format(const char *name);

/* Makes the directory if need be, and fills it. The page embeds SVG, so that is drawn whatever the format. */
bool plot_runs(const struct run_set *set, const char *directory, const char *format, struct error *err);
