/* Why a rule could not answer. Cheap to raise on a hot path; put into words only when reported. */
#pragma once

#include <stdbool.h>

#include "base/compiler.h"

enum fault_kind {
    FAULT_NONE,
    FAULT_CLOG_MISSING,     /* id: the XID */
    FAULT_SUBTRANS_MISSING, /* id: the XID */
    FAULT_SUBTRANS_CYCLE,   /* id: the XID whose parent is not older */
    FAULT_OFFSETS_MISSING,  /* id: the multixact */
    FAULT_MULTI_UNWRITTEN,  /* id: the multixact */
    FAULT_MEMBERS_MISSING,  /* id: the member index */
    FAULT_MEMBERS_INVALID,  /* id: the member index */
    FAULT_COMBO_UNKNOWN,    /* id: the combo command ID */
    FAULT_PAGE_DAMAGED,     /* the header or a line pointer is out of bounds */
};

struct fault {
    enum fault_kind kind;
    uint32_t id;
    uint16_t line; /* the tuple being judged, when a whole page was asked for */
};

/* Keeps the first fault: later ones follow from it. */
static inline void fault_raise(struct fault *fault, enum fault_kind kind, uint32_t id)
{
    if (fault->kind == FAULT_NONE)
        *fault = (struct fault){.kind = kind, .id = id};
}

/* Lookups answer in a byte. After a fault, ask the plain rule what it was. */
enum lookup_answer {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_FAULT,
};

static inline uint8_t lookup_answer(bool yes, const struct fault *fault)
{
    return fault->kind != FAULT_NONE ? ANSWER_FAULT : yes;
}
