/* One case of the sql suite, with a backend for each kernel. These are the functions of its struct suite. */
#pragma once

#include "postgres/versus/sql_cases.h"

/* options->sql_servers says where. Only the pool's size is used. */
void *sql_session_open(const struct bench_case *bench, const struct suite_options *options,
                       struct thread_pool *pool, uint64_t *input_hash, struct error *err);
enum check_outcome sql_session_check(void *opened, size_t kernel, struct error *err);
bool sql_session_sample(void *opened, size_t kernel, uint64_t duration_ns, struct sample *sample,
                        struct error *err);
void sql_session_close(void *opened);

/* Once, before any timing: has all three kernels answer, and records the answer if they agree. */
bool sql_agree_on_answer(const struct case_run *run, const struct suite_options *options, struct error *err);

/* In the `held` cluster: makes new snapshots overflow, or ends the transaction that does so. */
bool sql_set_overflow(PGconn *primary, bool overflowed, struct error *err);
