/*
 * Counts what a server does to answer a scan's questions about XIDs and multixacts. It follows the caches in
 * front of the logs, so it knows which lookups read a file. Unlike pg-model it only counts, and so is fast.
 */
#pragma once

#include "workloads/capture/reader.h"

struct lookup_counts {
    uint64_t searches;           /* of the snapshot's lists, for an XID inside its window */
    uint64_t searches_that_find; /* these stop early */
    uint64_t multixacts;
    uint64_t multixact_cache_entries; /* passed over in the backend's list of recent multixacts */
    uint64_t multixact_cache_misses;
    uint64_t multixact_members; /* fetched after a miss */
    uint64_t page_lookups[LOG_KINDS];
    uint64_t file_reads[LOG_KINDS];
};

struct log_use {
    uint32_t buffers; /* the recorded number, or else the release's default */
    uint64_t pages;   /* distinct */
};

struct lookup_counter;

/* NULL if memory ran out. Release it with free(). */
struct lookup_counter *lookup_counter_new(const struct capture *capture);

/*
 * Each adds one lookup's work to *counts, which must last until lookup_counter_finish(). A lookup that the
 * logs cannot answer is counted as far as it gets.
 */
void count_search(struct lookup_counter *counter, struct lookup_counts *counts, uint32_t xid, bool running);
void count_clog_lookup(struct lookup_counter *counter, struct lookup_counts *counts, uint32_t xid);
/* Returns whether the members had to be fetched. */
bool count_multixact_lookup(struct lookup_counter *counter, struct lookup_counts *counts, uint32_t multi);

/*
 * Completes the file reads. They are those of a scan that follows the same scan, so a log whose pages fit its
 * buffers has none.
 */
void lookup_counter_finish(struct lookup_counter *counter, struct log_use logs[LOG_KINDS]);

/* As subtrans_topmost(), but quick on deeply nested savepoints. It counts nothing. */
uint32_t lookup_counter_topmost(struct lookup_counter *counter, uint32_t xid);
