#include "report/pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

struct pool_block {
    struct pool_block *next;
    max_align_t data[];
};

void *allocated(void *memory)
{
    if (memory == NULL) {
        struct error err;

        error_out_of_memory(&err);
        fprintf(stderr, "visbench: %s\n", err.message);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *pool_array(struct pool *pool, size_t count, size_t size)
{
    struct pool_block *block = allocated(calloc(1, sizeof *block + count * size));

    block->next = pool->blocks;
    pool->blocks = block;
    return block->data;
}

char *pool_vprintf(struct pool *pool, const char *format, va_list arguments)
{
    char *text;
    const int length = vasprintf(&text, format, arguments);

    allocated(length < 0 ? NULL : text);
    char *kept = memcpy(pool_array(pool, (size_t)length + 1, 1), text, (size_t)length);
    free(text);
    return kept;
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = pool_vprintf(pool, format, arguments);
    va_end(arguments);
    return text;
}

void *pool_grow(struct pool *pool, void *items, size_t count, size_t size)
{
    if (count == 0)
        return pool_array(pool, 1, size);
    if ((count & (count - 1)) != 0)
        return items;
    return memcpy(pool_array(pool, 2 * count, size), items, count * size);
}

void pool_free(struct pool *pool)
{
    while (pool->blocks != NULL) {
        struct pool_block *block = pool->blocks;

        pool->blocks = block->next;
        free(block);
    }
}
