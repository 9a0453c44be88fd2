/* Usage: fuzz_seeds DIRECTORY. Turns the project's captures into seeds in DIRECTORY/page and DIRECTORY/slru.
 */
#include <libgen.h>
#include <unistd.h>

#include "common/file.h"
#include "inputs.h"

#define SEED_PAGES 2u
#define TEXT_BYTES 2048u

static FILE *create_seed(const char *directory, const char *target, size_t fixture, size_t number)
{
    char name[64];

    snprintf(name, sizeof name, "%s/fixture-%zu-%zu", target, fixture, number);
    FILE *seed = fopen(path_join(directory, name).text, "wb");

    require(seed != NULL, "cannot create %s/%s", directory, name);
    return seed;
}

static char *read_whole(const char *path, size_t *bytes)
{
    struct error err;
    const int file = file_open(path, bytes, &err);

    require(file >= 0, "%s: %s", path, err.message);
    char *data = malloc(*bytes + 1);

    require(data != NULL && file_read_at(file, data, *bytes, 0, &err), "cannot read %s", path);
    close(file);
    return data;
}

static void write_page_seeds(const char *directory, const char *capture, size_t fixture)
{
    size_t bytes;
    char *heap = read_whole(path_join(capture, "heap").text, &bytes);

    for (size_t page = 0; page < min_u64(SEED_PAGES, bytes / PAGE_BYTES); page++) {
        struct page_input input = {.fixture = (uint8_t)fixture, .log2_tuples = page == 0 ? 20 : 4};
        FILE *seed = create_seed(directory, "page", fixture, page);

        memcpy(input.page, heap + page * PAGE_BYTES, PAGE_BYTES);
        fwrite(&input, sizeof input, 1, seed);
        fclose(seed);
    }
    free(heap);
}

/* Leaves out runs of zeros, so that mutations land on bytes which matter. */
static void write_extentes(FILE *seed, const char *path, uint8_t place, size_t most_bytes)
{
    size_t bytes;
    char *data = read_whole(path, &bytes);
    struct extent extent = {.file_bytes = (uint32_t)min_u64(bytes, most_bytes),
                            .segment = (uint16_t)strtoul(strrchr(path, '/') + 1, NULL, 16),
                            .place = place};

    do {
        while (extent.offset < extent.file_bytes && data[extent.offset] == 0)
            extent.offset++;
        extent.length = (uint8_t)min_u64(UINT8_MAX, extent.file_bytes - extent.offset);
        while (extent.length > 0 && data[extent.offset + extent.length - 1] == 0)
            extent.length--;
        fwrite(&extent, sizeof extent, 1, seed);
        fwrite(data + extent.offset, 1, extent.length, seed);
        extent.offset += extent.length;
    } while (extent.offset < extent.file_bytes);
    free(data);
}

static size_t bytes_kept(const char *place)
{
    if (strcmp(place, "heap") == 0)
        return SEED_PAGES * PAGE_BYTES;
    return strcmp(place, "expected.ctid") == 0 ? TEXT_BYTES : SIZE_MAX;
}

static void write_slru_seed(const char *directory, const char *capture, size_t fixture)
{
    FILE *seed = create_seed(directory, "slru", fixture, 0);

    for (size_t i = 0; i < COUNT_OF(capture_places); i++) {
        const char *place = capture_places[i];
        const struct path path = path_join(capture, place);
        glob_t files = {0};

        glob(place_has_segments(place) ? path_join(path.text, "*").text : path.text, 0, NULL, &files);
        for (size_t file = 0; file < files.gl_pathc; file++)
            write_extentes(seed, files.gl_pathv[file], (uint8_t)i, bytes_kept(place));
        globfree(&files);
    }
    fclose(seed);
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: fuzz_seeds DIRECTORY");
    glob_t versions = fixture_versions();

    for (size_t i = 0; i < versions.gl_pathc; i++) {
        const char *capture = dirname(versions.gl_pathv[i]);

        write_page_seeds(argv[1], capture, i);
        write_slru_seed(argv[1], capture, i);
    }
    globfree(&versions);
    return 0;
}
