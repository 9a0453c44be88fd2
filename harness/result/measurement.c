#include "result/measurement.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static unsigned metric_index(const struct sample *sample, const char *name)
{
    unsigned i = 0;

    while (i < sample->metric_count && strcmp(sample->metrics[i].name, name) != 0)
        i++;
    return i;
}

void sample_set_metric(struct sample *sample, const char *name, double value)
{
    const unsigned i = metric_index(sample, name);

    if (i == sample->metric_count) {
        assert(i < SAMPLE_METRICS_MAX);
        if (i == SAMPLE_METRICS_MAX)
            return;
        sample->metric_count++;
        snprintf(sample->metrics[i].name, sizeof sample->metrics[i].name, "%s", name);
    }
    sample->metrics[i].value = value;
}

const struct metric *sample_metric(const struct sample *sample, const char *name)
{
    const unsigned i = metric_index(sample, name);

    return i < sample->metric_count ? &sample->metrics[i] : NULL;
}
