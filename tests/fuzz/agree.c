#include "agree.h"

#include "base/random.h"
#include "clog/kernel.h"
#include "fuzz.h"
#include "hint/kernel.h"
#include "page/host.h"
#include "vacuum/kernel.h"

#define PROBES 101u /* a tail for every vector width */
/* Structures past this size are left out, or clearing them would take most of a run. */
#define STRUCTURE_BYTES_MAX (256u << 10)
#define KERNEL_ALIGN 64u

static bool is_checked(struct kernel_id id)
{
    /* The models open files and locks, which is slow; tests/kernels covers them. */
    return isa_available(id.isa) && id.role != ROLE_CEILING && id.role != ROLE_MODEL;
}

/* Of exactly this size, so that AddressSanitizer sees the first byte past it. */
static void *allocate(size_t bytes)
{
    void *memory;

    require(posix_memalign(&memory, KERNEL_ALIGN, bytes) == 0, "out of memory for %zu bytes", bytes);
    return memory;
}

static uint32_t probe(const struct snapshot *snapshot, struct rng *rng)
{
    const uint32_t near = rng_below(rng, 3) - 1;

    switch (rng_below(rng, 7)) {
    case 0:
        return snapshot->xmin + near + (rng_below(rng, 2) << 31);
    case 1:
        return snapshot->xmax + near + (rng_below(rng, 2) << 31);
    case 2:
        return snapshot->xip_count == 0 ? near
                                        : snapshot->xip[rng_below(rng, (uint32_t)snapshot->xip_count)] + near;
    case 3:
        return snapshot->subxip_count == 0
                   ? near + 2
                   : snapshot->subxip[rng_below(rng, (uint32_t)snapshot->subxip_count)] + near;
    case 4:
        return snapshot->xmin - rng_below(rng, 1000);
    default:
        return snapshot->xmin + rng_below(rng, snapshot_window(snapshot));
    }
}

static void agree_on_running(const struct snapshot_kernel *kernel, const struct snapshot_request *request,
                             const uint32_t *xids, const uint8_t *wanted)
{
    const size_t bytes = kernel->bytes(request);
    struct prepared_snapshot prepared;
    uint8_t answers[PROBES];

    if (bytes > STRUCTURE_BYTES_MAX && kernel != &snapshot_auto)
        return;
    void *memory = allocate(bytes);

    kernel->prepare(&prepared, request, memory);
    prepared.lookup(&prepared, xids, PROBES, answers);
    for (size_t i = 0; i < PROBES; i++)
        require(answers[i] == wanted[i] && prepared.lookup_one(&prepared, xids[i]) == wanted[i],
                "snapshot kernel %s is wrong about XID %u", kernel->id.name, xids[i]);
    free(memory);
}

static void agree_on_commits(const struct clog_reader *reader, const uint32_t *xids)
{
    uint8_t wanted[PROBES];
    uint8_t answers[PROBES];

    clog_kernels[0]->read(reader, xids, PROBES, wanted);
    for (size_t k = 1; k < clog_kernel_count; k++) {
        const struct clog_kernel *kernel = clog_kernels[k];

        if (!is_checked(kernel->id))
            continue;
        kernel->read(reader, xids, PROBES, answers);
        for (size_t i = 0; i < PROBES; i++)
            require(answers[i] == wanted[i] && kernel->read_one(reader, xids[i]) == wanted[i],
                    "clog kernel %s is wrong about XID %u", kernel->id.name, xids[i]);
    }
}

void agree_on_lookups(const struct snapshot *snapshot, const struct xact_logs *logs)
{
    struct rng rng = {(uint64_t)snapshot->xmin << 32 | snapshot->xmax};
    const struct snapshot_request request = {.snapshot = snapshot,
                                             .logs = logs,
                                             .expected_lookups = 1u << rng_below(&rng, 20),
                                             .one_at_a_time = snapshot->xmax % 2 != 0};
    uint32_t xids[PROBES];
    uint8_t wanted[PROBES];

    for (size_t i = 0; i < PROBES; i++) {
        struct fault fault = {0};

        xids[i] = probe(snapshot, &rng);
        wanted[i] =
            lookup_answer(snapshot_counts_running(snapshot, &logs->subtrans, xids[i], &fault), &fault);
    }
    for (size_t k = 0; k < snapshot_kernel_count; k++)
        if (is_checked(snapshot_kernels[k]->id))
            agree_on_running(snapshot_kernels[k], &request, xids, wanted);
    agree_on_commits(&(struct clog_reader){.logs = logs, .floor = snapshot->xmin}, xids);
}

void agree_on_bare_snapshot(const struct snapshot *snapshot)
{
    static const uint32_t no_parents[SLRU_SEGMENT_BYTES / sizeof(uint32_t)];
    static struct slru_segment ring[UINT32_MAX / COUNT_OF(no_parents) + 1];

    if (ring[0].data == NULL)
        for (size_t i = 0; i < COUNT_OF(ring); i++)
            ring[i] = (struct slru_segment){(const uint8_t *)no_parents, SLRU_PAGES_PER_SEGMENT};
    agree_on_lookups(snapshot, &(struct xact_logs){.subtrans = {ring, COUNT_OF(ring)}});
}

struct scanned {
    _Alignas(KERNEL_ALIGN) uint8_t page[PAGE_BYTES];
};

static bool agree_on_scan(const struct scan *scan, const uint8_t *page)
{
    struct scanned wanted;
    struct scanned got;
    uint16_t wanted_lines[PAGE_LINES_ROOM];
    uint16_t lines[PAGE_LINES_ROOM];
    const int count = page_visible_lines(&scan->reader, memcpy(wanted.page, page, PAGE_BYTES), wanted_lines,
                                         &(struct fault){0});

    for (size_t k = 1; k < page_kernel_count; k++) {
        const struct page_kernel *kernel = page_kernels[k];
        struct fault fault = {0};

        if (!is_checked(kernel->id))
            continue;
        require(page_scan(kernel, scan, memcpy(got.page, page, PAGE_BYTES), NULL, lines, &fault) == count &&
                    (count < 0 ? fault.kind != FAULT_NONE
                               : memcmp(lines, wanted_lines, count * sizeof *lines) == 0),
                "page kernel %s sees other lines", kernel->id.name);
        require(count < 0 || memcmp(got.page, wanted.page, PAGE_BYTES) == 0,
                "page kernel %s sets other hints", kernel->id.name);
    }
    return count >= 0;
}

static bool agree_on_vacuum(const struct scan *scan, struct vacuum_cutoffs cutoffs, const uint8_t *page)
{
    uint8_t wanted[PAGE_LINES_ROOM];
    uint8_t answers[PAGE_LINES_ROOM];
    const int count = page_vacuum_answers(&scan->reader, cutoffs, page, wanted, &(struct fault){0});

    for (size_t k = 1; k < vacuum_kernel_count; k++) {
        const struct vacuum_kernel *kernel = vacuum_kernels[k];

        require(!is_checked(kernel->id) ||
                    (kernel->classify(scan, cutoffs, page, answers, &(struct fault){0}) == count &&
                     (count < 0 || memcmp(answers, wanted, count) == 0)),
                "vacuum kernel %s gives other classes", kernel->id.name);
    }
    return count >= 0;
}

static void agree_on_hints(const uint8_t *page)
{
    uint8_t wanted[PAGE_LINES_ROOM];
    uint8_t classes[PAGE_LINES_ROOM];
    const size_t count = hint_kernels[0]->test_page(page, wanted);

    for (size_t k = 1; k < hint_kernel_count; k++) {
        const struct hint_kernel *kernel = hint_kernels[k];

        require(!is_checked(kernel->id) ||
                    (kernel->test_page(page, classes) == count && memcmp(classes, wanted, count) == 0),
                "hint kernel %s gives other classes", kernel->id.name);
    }
}

bool agree_on_page(const struct reader *reader, struct vacuum_cutoffs cutoffs, const uint8_t *page,
                   uint64_t expected_tuples)
{
    const struct scan_request request = {.reader = *reader, .expected_tuples = expected_tuples};
    void *memory = allocate(scan_by_subtrans.bytes(&request));
    struct scanned copy;
    struct scan scan;

    memcpy(copy.page, page, PAGE_BYTES);
    scan_by_subtrans.prepare(&scan, &request, memory);
    const bool scanned = agree_on_scan(&scan, copy.page);
    const bool classified = agree_on_vacuum(&scan, cutoffs, copy.page);

    agree_on_hints(copy.page);
    free(memory);
    return scanned && classified;
}
