/* What comes by after the snapshot is taken: vacuum, and readers that set hints. Both use the plain rules. */
#pragma once

#include "simulator/plan.h"

void upkeep_play(struct scene *scene, const struct workload *workload, struct rng *rng);
