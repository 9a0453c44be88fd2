#include "measure/counters.h"

#include <linux/perf_event.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct counter_event hardware[] = {
    {METRIC_CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {METRIC_INSTRUCTIONS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {METRIC_BRANCH_MISSES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {METRIC_CACHE_MISSES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {NULL, 0, 0},
};

/* Never closed: the kernel sets the hardware up for its first user, which is too slow to do every sample. */
static struct counters first_user;

static void open_first_user(void)
{
    counters_open(&first_user, hardware);
}

const struct counter_event *hardware_events(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, open_first_user);
    return first_user.count > 0 ? hardware : NULL;
}

bool counters_open(struct counters *counters, const struct counter_event *events)
{
    *counters = (struct counters){0};
    for (; events->name != NULL; events++) {
        const bool leads = counters->count == 0;
        struct perf_event_attr attributes = {
            .type = events->type,
            .size = sizeof attributes,
            .config = events->config,
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .disabled = leads,
            .exclude_kernel = true,
            .exclude_hv = true,
        };
        const long fd = syscall(SYS_perf_event_open, &attributes, 0, -1, leads ? -1 : counters->fds[0],
                                PERF_FLAG_FD_CLOEXEC);

        if (fd >= 0) {
            counters->names[counters->count] = events->name;
            counters->fds[counters->count++] = (int)fd;
        }
    }
    return counters->count > 0;
}

void counters_close(struct counters *counters)
{
    while (counters->count > 0)
        close(counters->fds[--counters->count]);
}

void counters_start(const struct counters *counters)
{
    ioctl(counters->fds[0], PERF_EVENT_IOC_ENABLE, 0);
}

void counters_stop(const struct counters *counters)
{
    ioctl(counters->fds[0], PERF_EVENT_IOC_DISABLE, 0);
}

bool counters_take(const struct counters *counters, uint64_t counts[COUNTERS_MAX])
{
    struct {
        uint64_t count, enabled_ns, running_ns, counts[COUNTERS_MAX];
    } group = {0};
    const bool whole =
        read(counters->fds[0], &group, sizeof group) > 0 && group.running_ns == group.enabled_ns;

    memcpy(counts, group.counts, sizeof group.counts);
    ioctl(counters->fds[0], PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
    return whole;
}

void counters_record(const struct counters *counters, const uint64_t counts[COUNTERS_MAX],
                     uint64_t operations, struct sample *sample)
{
    for (unsigned i = 0; operations > 0 && i < counters->count; i++)
        sample_set_metric(sample, counters->names[i], (double)counts[i] / (double)operations);
}
