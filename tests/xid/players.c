#include "players.h"

#include <pthread.h>

#include "unit.h"

struct seat {
    pthread_t thread;
    void (*play)(void *, unsigned);
    void *context;
    unsigned index;
};

static void *take_seat(void *argument)
{
    const struct seat *seat = argument;

    seat->play(seat->context, seat->index);
    return NULL;
}

void run_players(unsigned count, enum placement placement, void (*play)(void *, unsigned), void *context)
{
    struct seat seats[PLAYERS_MAX];
    pthread_attr_t attributes;
    cpu_set_t here;

    assert_in_range(count, 1, PLAYERS_MAX);
    pthread_attr_init(&attributes);
    CPU_ZERO(&here);
    const int cpu = sched_getcpu();

    CPU_SET(cpu, &here);
    if (placement == ONE_CPU)
        assert_int_equal(pthread_attr_setaffinity_np(&attributes, sizeof here, &here), 0);
    for (unsigned i = 0; i < count; i++) {
        seats[i] = (struct seat){.play = play, .context = context, .index = i};
        assert_int_equal(pthread_create(&seats[i].thread, &attributes, take_seat, &seats[i]), 0);
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(seats[i].thread, NULL);
    pthread_attr_destroy(&attributes);
}

bool history_is_sound(const struct history_plan *plan, enum placement placement, struct error *err)
{
    struct history *history = history_create(plan, err);

    assert_non_null(history);
    run_players(plan->players, placement, history_play, history);
    const bool sound = history_verify(history, err);

    history_free(history);
    return sound;
}

void expect_sound_histories(struct history_plan plan, enum placement placement)
{
    struct error err;

    for (size_t i = 0; xact_kernel_at(i).id.name != NULL; i++) {
        const struct xact_kernel kernel = xact_kernel_at(i);

        plan.design = kernel.design;
        if (kernel.id.role != ROLE_CEILING && !history_is_sound(&plan, placement, &err))
            fail_msg("%s: %s", kernel.id.name, err.message);
    }
}
