/* Memory that a dataset owns until dataset_free(). It is zeroed, and aligned to a system page. */
#pragma once

#include "workloads/dataset.h"

/* Backed at once: pages that all share the kernel's zero page would flatter any cache measurement. */
void *dataset_allocate(struct dataset *dataset, uint64_t bytes, struct error *err);

/* Address space, which costs memory only where it is written. */
void *dataset_reserve(struct dataset *dataset, uint64_t bytes, struct error *err);

void dataset_release_storage(struct dataset *dataset);
