/* One case inside the backend: the server's input, the suite's kernels on a copy of it, and the server. */
#pragma once

#include "postgres/module/orders.h"

/* Fills rows[order->run.kernel_count], or raises the server's error. */
void backend_case_time(const struct case_order *order, struct measurement *rows);
