/* visbench visible: the ctids that a capture's snapshot sees, by any page kernel. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/visible_why.h"
#include "common/words.h"
#include "model/backend.h"
#include "page/host.h"
#include "page/kernel.h"
#include "workloads/snapshot_text.h"

#define OUTPUT_BYTES (1u << 16)

/* Part of a ctid, padded so that it is copied with one move. */
struct piece {
    char text[15];
    uint8_t length;
};

struct lister {
    const struct capture *capture;
    const struct page_kernel *kernel;
    struct scan scan;
    bool prints;
    struct piece endings[PAGE_LINES_MAX + 1]; /* by line number */
    size_t used;
    char output[OUTPUT_BYTES + (PAGE_LINES_MAX + 1) * 2 * sizeof(struct piece)];
};

static inline char *put(char *at, const struct piece *piece)
{
    return (char *)memcpy(at, piece, sizeof *piece) + piece->length;
}

static bool flush(struct lister *lister, struct error *err)
{
    const size_t used = lister->used;

    lister->used = 0;
    return fwrite(lister->output, 1, used, stdout) == used ||
           error_set(err, ERROR_FAILED, "cannot write to standard output: %s", strerror(errno));
}

static bool list_page(void *context, uint32_t block, uint8_t *page, struct error *err)
{
    struct lister *lister = context;
    uint16_t lines[PAGE_LINES_ROOM];
    struct fault fault = {0};
    const int count = page_scan(lister->kernel, &lister->scan, page, NULL, lines, &fault);
    char *at = lister->output + lister->used;
    struct piece start = {0};

    if (count < 0)
        return capture_fault(lister->capture, block, &fault, err);
    if (!lister->prints)
        return true;
    start.length = (uint8_t)snprintf(start.text, sizeof start.text, "(%u,", block);
    for (int i = 0; i < count; i++)
        at = put(put(at, &start), &lister->endings[lines[i]]);
    lister->used = (size_t)(at - lister->output);
    return lister->used < OUTPUT_BYTES || flush(lister, err);
}

/* A silent pass comes first: half a list would look like an answer, and a whole one may not fit in memory. */
static bool list_pages(struct lister *lister, struct error *err)
{
    if (!capture_each_page(lister->capture, list_page, lister, err))
        return false;
    for (unsigned line = 1; line <= PAGE_LINES_MAX; line++) {
        struct piece *ending = &lister->endings[line];

        ending->length = (uint8_t)snprintf(ending->text, sizeof ending->text, "%u)\n", line);
    }
    lister->prints = true;
    return capture_each_page(lister->capture, list_page, lister, err) && flush(lister, err);
}

static bool list_with(const struct capture *capture, const struct page_kernel *kernel,
                      struct model_backend *backend, struct error *err)
{
    const struct scan_request request = {.reader = dataset_reader(&capture->dataset),
                                         .expected_tuples = capture->dataset.page_count * PAGE_LINES_MAX,
                                         .thread_state = backend};
    void *memory = aligned_alloc(CACHE_ALIGN, round_up(kernel->setup->bytes(&request) + 1, CACHE_ALIGN));
    struct lister lister = {.capture = capture, .kernel = kernel};

    if (memory == NULL)
        return error_out_of_memory(err);
    kernel->setup->prepare(&lister.scan, &request, memory);

    const bool listed = list_pages(&lister, err);

    free(memory);
    return listed;
}

static bool list_visible(const struct capture *capture, const struct page_kernel *kernel, struct error *err)
{
    if (kernel->id.role != ROLE_MODEL)
        return list_with(capture, kernel, NULL, err);
    struct model_backend backend = {
        .cluster = model_cluster_open(&capture->dataset.logs, MODEL_POSTGRES_18, SLRU_DEFAULT_BUFFERS, err)};

    if (backend.cluster == NULL)
        return false;
    const bool listed = list_with(capture, kernel, &backend, err);

    model_cluster_close(backend.cluster);
    return listed;
}

static bool check_kernel(const struct page_kernel *kernel, const char *name, struct error *err)
{
    char usable[sizeof err->message / 2] = "";

    for (size_t i = 0; i < page_kernel_count; i++)
        if (isa_available(page_kernels[i]->id.isa) && page_kernels[i]->id.role != ROLE_CEILING)
            list_append(usable, sizeof usable, page_kernels[i]->id.name);
    if (kernel == NULL)
        return error_set(err, ERROR_INPUT, "--kernel: there is no page kernel \"%s\"; use one of %s", name,
                         usable);
    if (kernel->id.role == ROLE_CEILING)
        return error_set(err, ERROR_INPUT,
                         "--kernel: %s is a hardware ceiling and gives no answer; use one of %s", name,
                         usable);
    return isa_available(kernel->id.isa) ||
           error_set(err, ERROR_INPUT, "--kernel: %s needs %s, which this CPU lacks; use one of %s", name,
                     isa_name(kernel->id.isa), usable);
}

static bool replace_snapshot(struct dataset *dataset, const char *text, struct error *err)
{
    struct sql_snapshot wide;
    struct snapshot narrow = {0};
    const bool replaced = sql_snapshot_parse(&wide, text, err) && sql_snapshot_narrow(&narrow, &wide, err) &&
                          dataset_copy_snapshot(dataset, &narrow, err);

    free(wide.xip);
    snapshot_free(&narrow);
    return replaced || error_locate(err, "--snapshot");
}

struct visible_options {
    char *kernel;
    char *snapshot;
    char *why;
};

static bool show(const char *directory, const struct visible_options *options, struct error *err)
{
    const char *name = options->kernel != NULL ? options->kernel : "auto";
    const struct page_kernel *kernel = page_kernel_named(name);
    struct capture capture;

    if (!check_kernel(kernel, name, err) || !capture_open(&capture, directory, err))
        return false;
    const bool done =
        (options->snapshot == NULL || replace_snapshot(&capture.dataset, options->snapshot, err)) &&
        (options->why != NULL ? visible_explain(&capture, options->why, err)
                              : list_visible(&capture, kernel, err));

    capture_close(&capture);
    return done;
}

bool command_visible(int argc, const char **argv, struct error *err)
{
    struct visible_options chosen = {0};
    const struct poptOption options[] = {
        {"kernel", 0, POPT_ARG_STRING, &chosen.kernel, 0, "the page kernel to scan with (default: auto)",
         "NAME"},
        {"snapshot", 0, POPT_ARG_STRING, &chosen.snapshot, 0, "use this snapshot in place of the capture's",
         "xmin:xmax:xip"},
        {"why", 0, POPT_ARG_STRING, &chosen.why, 0, "say which rule decides one tuple", "'(block,offset)'"},
        POPT_TABLEEND};
    struct arguments arguments;
    const bool done = arguments_parse(&arguments, argc, argv, options, "[OPTION...] CAPTURE", 1, 1, err) &&
                      show(arguments.values[0], &chosen, err);

    arguments_free(&arguments);
    free(chosen.kernel);
    free(chosen.snapshot);
    free(chosen.why);
    return done;
}
