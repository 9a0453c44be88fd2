/* One case inside the backend: the server's input, the suite's kernels on a copy of it, and the server. */
#pragma once

#include "postgres/module/orders.h"

/* Fills rows[order->step.kernel_count], or raises the server's error. */
void bout_time(const struct case_order *order, struct measurement *rows);
