/* Runs the server's own pgbench. */
#pragma once

#include "base/error.h"
#include "result/measurement.h"

struct pgbench {
    const char *program;
    const char *conninfo;
    const unsigned *cpus; /* it has a client and a thread for each of these, and runs only on them */
    unsigned cpu_count;
};

bool pgbench_build(const struct pgbench *pgbench, unsigned accounts, struct error *err);

/* Times the TPC-B-like script if `writes` is set, and otherwise the select-only one. */
bool pgbench_time(const struct pgbench *pgbench, bool writes, bool quick, struct sample *sample,
                  struct error *err);
