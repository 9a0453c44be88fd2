/* A whole capture on disk, with its SLRU files, through the reader to the kernels. */
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agree.h"
#include "common/file.h"
#include "inputs.h"
#include "workloads/capture/reader.h"

#define FILE_BYTES_MAX (SLRU_SEGMENT_BYTES + 2 * SLRU_PAGE_BYTES)
#define PAGES_CHECKED 4

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)walk;
    return kind == FTW_F ? unlink(path) : 0;
}

static const char *empty_capture(void)
{
    static const char *const parts[] = {"pg_xact", "pg_subtrans", "pg_multixact", "pg_multixact/offsets",
                                        "pg_multixact/members"};
    const char *directory = getenv("VISBENCH_FUZZ_SCRATCH");

    require(directory != NULL, "set VISBENCH_FUZZ_SCRATCH to an empty directory, as scripts/fuzz does");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        mkdir(path_join(directory, parts[i]).text, 0700);
    require(nftw(directory, remove_file, 4, FTW_PHYS) == 0, "cannot empty %s", directory);
    return directory;
}

static void write_extent(const char *directory, struct extent extent, const uint8_t *bytes)
{
    const char *place = capture_places[extent.place % COUNT_OF(capture_places)];
    char name[64];

    snprintf(name, sizeof name, place_has_segments(place) ? "%s%04X" : "%s", place, extent.segment);
    const int file = open(path_join(directory, name).text, O_WRONLY | O_CREAT, 0600);

    require(file >= 0 && pwrite(file, bytes, extent.length, extent.offset % FILE_BYTES_MAX) >= 0 &&
                ftruncate(file, extent.file_bytes % FILE_BYTES_MAX) == 0,
            "cannot write %s/%s", directory, name);
    close(file);
}

static bool check_page(void *context, uint32_t block, uint8_t *page, struct error *err)
{
    const struct dataset *dataset = context;
    const struct reader reader = dataset_reader(dataset);
    const uint32_t index = block - dataset->first_block;

    (void)err;
    if (index < PAGES_CHECKED)
        agree_on_page(&reader, dataset_vacuum_cutoffs(dataset), page,
                      index % 2 == 0 ? 1u << 20 : PAGE_LINES_MAX);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *directory = empty_capture();
    struct extent extent;
    struct capture capture;
    struct error err = {0};

    for (size_t at = 0; at + sizeof extent <= size; at += extent.length) {
        memcpy(&extent, data + at, sizeof extent);
        at += sizeof extent;
        extent.length = (uint8_t)min_u64(extent.length, size - at);
        write_extent(directory, extent, data + at);
    }
    if (!capture_open(&capture, directory, &err)) {
        require_refusal(&err);
        return 0;
    }
    agree_on_lookups(&capture.dataset.snapshot, &capture.dataset.logs);
    if (!capture_each_page(&capture, check_page, &capture.dataset, &err))
        require_refusal(&err);
    /* It rightly fails on most inputs, but must read expected.ctid safely. */
    capture_verify(&capture, &err);
    capture_close(&capture);
    return 0;
}
