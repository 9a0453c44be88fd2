#include "storage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MIB (1u << 20)

struct scene_storage {
    struct scene_storage *next;
    void *memory;
    size_t bytes;
};

static void *map(struct scene *scene, uint64_t wanted, int flags, struct error *err)
{
    const size_t bytes = max_u64(wanted, 1);
    struct scene_storage *block = malloc(sizeof *block);
    void *memory =
        block == NULL ? MAP_FAILED
                      : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    if (memory == MAP_FAILED) {
        error_format(err, ERROR_FAILED, "cannot get %" PRIu64 " MiB of memory for the input: %s",
                     round_up(bytes, MIB) / MIB, strerror(errno));
        free(block);
        return NULL;
    }
    *block = (struct scene_storage){scene->storage, memory, bytes};
    scene->storage = block;
    return memory;
}

void *scene_allocate(struct scene *scene, uint64_t bytes, struct error *err)
{
    return map(scene, bytes, MAP_POPULATE, err);
}

void *scene_reserve(struct scene *scene, uint64_t bytes, struct error *err)
{
    return map(scene, bytes, MAP_NORESERVE, err);
}

void scene_release_storage(struct scene *scene)
{
    while (scene->storage != NULL) {
        struct scene_storage *block = scene->storage;

        scene->storage = block->next;
        munmap(block->memory, block->bytes);
        free(block);
    }
}
