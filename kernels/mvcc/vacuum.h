/*
 * What vacuum makes of a tuple. The reader's snapshot stands in for the list of running transactions.
 * Unlike the server, classifying sets no hints.
 */
#pragma once

#include "mvcc/page.h"
#include "mvcc/reader.h"

/* The first five have PostgreSQL's values. */
enum vacuum_class {
    VACUUM_DEAD,
    VACUUM_LIVE,
    VACUUM_RECENTLY_DEAD,
    VACUUM_INSERT_IN_PROGRESS,
    VACUUM_DELETE_IN_PROGRESS,
    VACUUM_NO_TUPLE, /* an unused, redirect or dead line pointer */
};

/* An answer is a class, plus this bit if the tuple stays and its xmin is old enough to freeze. */
#define VACUUM_FREEZABLE 8u
#define VACUUM_CLASS_MASK 7u

/* Both are normal XIDs. */
struct vacuum_cutoffs {
    uint32_t horizon;      /* no snapshot needs a row whose deleter committed before this */
    uint32_t freeze_limit; /* an xmin before this may be frozen; not after the horizon */
};

/* The answer means nothing if *fault is raised. */
uint8_t tuple_vacuum_answer(const struct reader *reader, struct vacuum_cutoffs cutoffs, const uint8_t *tuple,
                            struct fault *fault);

/* Writes an answer for each line, from answers[0]. Returns the line count, or -1 on a fault. */
int page_vacuum_answers(const struct reader *reader, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                        uint8_t *answers, struct fault *fault);
