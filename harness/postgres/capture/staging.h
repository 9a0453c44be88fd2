/* A directory that is filled under another name, and appears whole or not at all. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

struct staging {
    char target[PATH_MAX];
    char path[PATH_MAX + 32];
    int directory;
};

/* Refuses a target that exists. Creates nothing yet. */
bool staging_choose(struct staging *staging, const char *target, struct error *err);

/* After success, call staging_publish() or staging_discard(). */
bool staging_begin(struct staging *staging, struct error *err);
bool staging_make_directory(const struct staging *staging, const char *name, struct error *err);

/* NULL on failure. */
FILE *staging_create(const struct staging *staging, const char *name, struct error *err);

/* Sets the error for a write that has just failed. Returns false. */
bool staging_write_failed(const struct staging *staging, const char *name, struct error *err);

/* Closes the file. `filled` says whether all went well so far; if not, the earlier error stands. */
bool staging_close(const struct staging *staging, const char *name, FILE *file, bool filled,
                   struct error *err);

bool staging_write(const struct staging *staging, const char *name, const void *data, size_t size,
                   struct error *err);

/* After a failure, staging_discard() is still owed. */
bool staging_publish(struct staging *staging, struct error *err);
void staging_discard(struct staging *staging);
