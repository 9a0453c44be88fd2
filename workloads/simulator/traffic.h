/*
 * A table that is loaded and then changed by transactions, one statement each. Tuples go where PostgreSQL
 * would put them, so pages get pruned and their space and lines are reused.
 */
#pragma once

#include "workloads/simulator/transactions.h"

/* As fixed_table_write(). It is an error if the table outgrows the workload's pages. */
bool traffic_write(struct dataset *dataset, const struct sizes *sizes, struct transactions *transactions,
                   bool *visible, struct error *err);
