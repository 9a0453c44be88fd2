#include "measure/measurement.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

void sample_set_metric(struct sample *sample, const char *name, double value)
{
    unsigned i = 0;

    while (i < sample->metric_count && strcmp(sample->metrics[i].name, name) != 0)
        i++;
    if (i == sample->metric_count) {
        assert(i < SAMPLE_METRICS_MAX);
        if (i == SAMPLE_METRICS_MAX)
            return;
        sample->metric_count++;
        snprintf(sample->metrics[i].name, sizeof sample->metrics[i].name, "%s", name);
    }
    sample->metrics[i].value = value;
}
