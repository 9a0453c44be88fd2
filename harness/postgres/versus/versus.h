/* A run in which a real server is timed beside our kernels. scripts/versus-postgres provides the clusters. */
#pragma once

#include "postgres/versus/sql_cases.h"

struct versus_clusters {
    const char *tables;       /* connection strings. This one has inputs.sql loaded, */
    const char *real_tables;  /* this one real_inputs.sql, */
    const char *transactions; /* and this one is empty, so that nothing else is running in it */
    struct sql_servers sql;
};

/* Builds the inputs, then times, saves and prints as `visbench run` does. */
bool versus_run(const struct versus_clusters *clusters, struct run_request request, struct error *err);
