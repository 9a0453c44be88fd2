#include "histories.h"

#include <pthread.h>

#include "unit.h"

struct test_thread {
    pthread_t thread;
    void (*work)(void *, unsigned);
    void *context;
    unsigned index;
};

static void *start_thread(void *argument)
{
    const struct test_thread *self = argument;

    self->work(self->context, self->index);
    return NULL;
}

void run_threads(unsigned count, enum cpu_choice cpus, void (*work)(void *, unsigned), void *context)
{
    struct test_thread threads[THREADS_MAX];
    pthread_attr_t attributes;
    cpu_set_t here;

    assert_in_range(count, 1, THREADS_MAX);
    pthread_attr_init(&attributes);
    CPU_ZERO(&here);
    const int cpu = sched_getcpu();

    CPU_SET(cpu, &here);
    if (cpus == ONE_CPU)
        assert_int_equal(pthread_attr_setaffinity_np(&attributes, sizeof here, &here), 0);
    for (unsigned i = 0; i < count; i++) {
        threads[i] = (struct test_thread){.work = work, .context = context, .index = i};
        assert_int_equal(pthread_create(&threads[i].thread, &attributes, start_thread, &threads[i]), 0);
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i].thread, NULL);
    pthread_attr_destroy(&attributes);
}

bool history_is_sound(const struct history_plan *plan, enum cpu_choice cpus, struct error *err)
{
    struct history *history = history_create(plan, err);

    assert_non_null(history);
    run_threads(plan->threads, cpus, history_run, history);
    const bool sound = history_verify(history, err);

    history_free(history);
    return sound;
}

void expect_sound_histories(struct history_plan plan, enum cpu_choice cpus)
{
    struct error err;

    for (size_t i = 0; i < xact_kernel_count; i++) {
        const struct xact_kernel *kernel = xact_kernels[i];

        plan.design = xact_kernel_design(kernel);
        if (kernel->id.role != ROLE_CEILING && !history_is_sound(&plan, cpus, &err))
            fail_msg("%s: %s", kernel->id.name, err.message);
    }
}
