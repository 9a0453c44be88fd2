/* Threads that share a scan and a page. Their only race may be the one on hints, which a server has too. */
#include <pthread.h>
#include <stdlib.h>

#include "page/host.h"
#include "unit.h"
#include "workloads/workload.h"

#define THREADS 3

/* ThreadSanitizer asks for this. */
__attribute__((visibility("default"))) const char *
__tsan_default_suppressions(void);            /* NOLINT(bugprone-reserved-identifier) */
const char *__tsan_default_suppressions(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return "race:tuple_add_hints\n";
}

struct scanner {
    pthread_t thread;
    pthread_barrier_t *start;
    const struct dataset *dataset;
    const struct scan *scan;
    uint64_t digest;
};

static void *scan_pages(void *context)
{
    struct scanner *scanner = context;
    uint16_t lines[PAGE_LINES_ROOM];

    pthread_barrier_wait(scanner->start);
    for (size_t i = 0; i < scanner->dataset->page_count; i++) {
        const int count = page_scan(&page_auto, scanner->scan, scanner->dataset->pages + i * PAGE_BYTES, NULL,
                                    lines, &(struct fault){0});

        scanner->digest = fingerprint(scanner->digest + count, lines, count < 0 ? 0 : count * sizeof *lines);
    }
    return NULL;
}

UNIT_TEST(threads_that_hint_one_page_all_get_its_answer)
{
    struct workload workload = workload_defaults();
    struct dataset shared, alone;
    struct error err;
    struct scanner scanners[THREADS];
    pthread_barrier_t start;
    struct scan scan;
    uint64_t digest = 0;

    workload.pages = 256;
    workload.rows_per_transaction = 1;
    workload.running = 20;
    workload.aborted = workload.updated = workload.multixact = PERCENT(10);
    workload.hinted = 0;
    assert_true(workload_simulate(&shared, &workload, 1, &err));
    assert_true(workload_simulate(&alone, &workload, 1, &err));
    for (size_t i = 0; i < alone.page_count; i++) {
        const struct reader reader = dataset_reader(&alone);
        uint16_t lines[PAGE_LINES_ROOM];
        const int count =
            page_visible_lines(&reader, alone.pages + i * PAGE_BYTES, lines, &(struct fault){0});

        assert_true(count > 0);
        digest = fingerprint(digest + count, lines, count * sizeof *lines);
    }

    const struct scan_request request = {.reader = dataset_reader(&shared), .expected_tuples = 50000};
    void *memory = aligned_alloc(64, round_up(page_auto.setup->bytes(&request), 64));

    page_auto.setup->prepare(&scan, &request, memory);
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        scanners[i] = (struct scanner){.start = &start, .dataset = &shared, .scan = &scan};
        assert_int_equal(pthread_create(&scanners[i].thread, NULL, scan_pages, &scanners[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(scanners[i].thread, NULL);
        assert_int_equal(scanners[i].digest, digest);
    }
    assert_memory_equal(shared.pages, alone.pages, alone.page_count * PAGE_BYTES);
    pthread_barrier_destroy(&start);
    free(memory);
    dataset_free(&shared);
    dataset_free(&alone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_that_hint_one_page_all_get_its_answer)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
