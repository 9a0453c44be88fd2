/* What comes by after the snapshot is taken: vacuum, and readers that set hints. Both use the plain rules. */
#pragma once

#include "workloads/simulator/plan.h"

void upkeep_play(struct dataset *dataset, const struct workload *workload, struct rng *rng);
