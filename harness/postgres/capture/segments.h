/* Works out which SLRU segments some pages need, and copies them. */
#pragma once

#include "mvcc/page.h"
#include "mvcc/reader.h"
#include "postgres/capture/staging.h"
#include "postgres/capture/transaction.h"

/* The members log has the most. */
#define LOG_SEGMENTS_MAX (UINT32_MAX / MULTI_MEMBERS_PER_PAGE / SLRU_PAGES_PER_SEGMENT + 1)

/* Starts zeroed. */
struct segment_needs {
    bool wanted[LOG_KINDS][LOG_SEGMENTS_MAX];
    bool asked[LOG_KINDS][LOG_SEGMENTS_MAX];
    bool may_need_more; /* a segment not yet copied may point to more */
};

/* Notes what can be told from a page and the reader's logs, which may still be empty. */
void segments_note_page(struct segment_needs *needs, const struct reader *reader, const uint8_t *page);

/* Copies the noted segments that the server has, then whatever those point to. The heap must be in place. */
bool segments_copy(struct segment_needs *needs, const struct snapshot *snapshot,
                   struct connection *connection, const struct staging *staging, struct error *err);
