/* Reads a capture directory, never writing into it. Errors name the file and the place. */
#pragma once

#include "workloads/capture/facts.h"
#include "workloads/dataset.h"

#define CAPTURE_FORMAT_VERSION 1
#define CAPTURE_OLDEST_SERVER 15
#define CAPTURE_NEWEST_SERVER 18

struct capture {
    const char *directory; /* borrowed */
    unsigned server_major;
    struct dataset dataset; /* with no pages loaded: a heap may be larger than memory */
    struct capture_facts facts;
    int heap_file;
    uint64_t log_bytes; /* of the log files, which are mapped and not read */
};

/* On failure there is nothing to close. */
bool capture_open(struct capture *capture, const char *directory, struct error *err);
void capture_close(struct capture *capture);

/* Gets a private copy of a page that has passed page_check(). Returning false stops the walk. */
typedef bool capture_page_fn(void *context, uint32_t block, uint8_t *page, struct error *err);

/* Visits every page in order, in constant memory. */
bool capture_each_page(const struct capture *capture, capture_page_fn *visit, void *context,
                       struct error *err);

/* Reads the page with that block number into page[PAGE_BYTES] and checks it. */
bool capture_read_page(const struct capture *capture, uint32_t block, uint8_t *page, struct error *err);

/* Checks and verifies the whole capture, and gives its dataset the pages as they are in the file. */
bool capture_load_pages(struct capture *capture, struct error *err);

/* Sets the error for a fault met at a block, naming the log file and the tuple. Returns false. */
bool capture_fault(const struct capture *capture, uint32_t block, const struct fault *fault,
                   struct error *err);

/*
 * Takes every page through the reference rule, and holds the answer against expected.ctid if there is one.
 * A mismatch is ERROR_FAILED.
 */
bool capture_verify(const struct capture *capture, struct error *err);
