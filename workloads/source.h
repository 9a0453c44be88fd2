/* What a user names with --workload: a preset, an INI file or a capture directory. */
#pragma once

#include "workloads/workload.h"

struct source {
    const char *argument; /* borrowed */
    char name[64];        /* for case names: no directory, no slash, no ".ini" */
    bool is_capture;
    struct workload workload; /* unless it is a capture */
    uint64_t bytes;           /* the most memory that one dataset takes */
    uint64_t page_count;
    struct slru_buffers slru_buffers; /* of a capture's server; 0 where unknown */
};

/* Reads and checks the description, but builds nothing. */
bool source_open(struct source *source, const char *argument, struct error *err);

/*
 * A capture ignores the seed. Its pages have all passed page_check() and the reference rule, whose answer
 * has been held against expected.ctid if there is one.
 */
bool source_load(struct dataset *dataset, const struct source *source, uint64_t seed, struct error *err);

/* NULL past the last. */
const char *preset_name(size_t index);

/* For the built-in cases: the preset must exist. */
struct workload preset_workload(const char *name);
