#include "workloads/storage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MIB (1u << 20)

struct dataset_storage {
    struct dataset_storage *next;
    void *memory;
    size_t bytes;
};

static void *map(struct dataset *dataset, uint64_t wanted, int flags, struct error *err)
{
    const size_t bytes = max_u64(wanted, 1);
    struct dataset_storage *block = malloc(sizeof *block);
    void *memory =
        block == NULL ? MAP_FAILED
                      : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    if (memory == MAP_FAILED) {
        error_format(err, ERROR_FAILED, "cannot get %" PRIu64 " MiB of memory for the input: %s",
                     round_up(bytes, MIB) / MIB, strerror(errno));
        free(block);
        return NULL;
    }
    *block = (struct dataset_storage){dataset->storage, memory, bytes};
    dataset->storage = block;
    return memory;
}

void *dataset_allocate(struct dataset *dataset, uint64_t bytes, struct error *err)
{
    return map(dataset, bytes, MAP_POPULATE, err);
}

void *dataset_reserve(struct dataset *dataset, uint64_t bytes, struct error *err)
{
    return map(dataset, bytes, MAP_NORESERVE, err);
}

void dataset_release_storage(struct dataset *dataset)
{
    while (dataset->storage != NULL) {
        struct dataset_storage *block = dataset->storage;

        dataset->storage = block->next;
        munmap(block->memory, block->bytes);
        free(block);
    }
}
