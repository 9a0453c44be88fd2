/* The server's life of a transaction, without WAL, heavyweight locks or the executor. It burns XIDs. */
#pragma once

#include "postgres/module/orders.h"

void transactions_run(const struct transaction_order *order, struct contention_tally *tally);
