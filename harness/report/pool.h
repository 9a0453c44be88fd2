/* Memory that is freed all at once. Running out ends the process: a report has no use for half its data. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/compiler.h"

/* Starts zeroed. */
struct pool {
    struct pool_block *blocks;
};

/* Returns its argument, unless that is the NULL of a failed allocation. */
void *allocated(void *memory) __attribute__((returns_nonnull));

/* Zeroed. */
void *pool_array(struct pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
char *pool_printf(struct pool *pool, const char *format, ...) PRINTF_LIKE(2, 3);
char *pool_vprintf(struct pool *pool, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void pool_free(struct pool *pool);

/* The array, moved if need be, with room for one item more. It must have grown from NULL by this alone. */
void *pool_grow(struct pool *pool, void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Adds a zeroed item to an array of structures and yields its address. */
#define POOL_APPEND(pool, items, count)                                                                      \
    ((items) = pool_grow(pool, items, count, sizeof *(items)), &(items)[(count)++])
