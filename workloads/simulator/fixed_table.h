/* A table of full pages and equal rows, in which exact shares of the rows are deleted, updated or locked. */
#pragma once

#include "workloads/simulator/transactions.h"

/* Writes the dataset's pages and takes its snapshot. Records the visible lines unless visible is NULL. */
bool fixed_table_write(struct dataset *dataset, const struct sizes *sizes, struct transactions *transactions,
                       bool *visible, struct error *err);
