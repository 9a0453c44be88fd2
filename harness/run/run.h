/* Carries out a plan: repetitions, progress, interruption, the result file and its table. */
#pragma once

#include <jansson.h>

#include "run/plan.h"

struct recorder;

struct run_method {
    void *context;
    /* Does one repetition and hands each row to run_record(). It stops early if interrupt_pending(). */
    bool (*repeat)(void *context, struct recorder *recorder, unsigned repetition, struct error *err);
    json_t *extra_context; /* further keys for the result's context, or NULL; borrowed */
};

/* An interrupted run saves and prints what has finished, and fails. Any other failure saves nothing. */
bool run_execute(const struct plan *plan, const struct run_method *method, struct error *err);

bool run_record(struct recorder *recorder, const struct measurement *row, struct error *err);

/* Redraws the progress line, if there is one, to say that this case is under way. */
void run_show_progress(struct recorder *recorder, const struct case_info *info);
