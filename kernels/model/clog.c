/* PostgreSQL's one-entry cache in front of a locked SLRU. The backend's cluster decides which release. */
#include "clog/parts.h"
#include "model/backend.h"

static inline uint8_t read_one(const struct clog_reader *reader, uint32_t xid)
{
    struct fault fault = {0};

    return lookup_answer(model_committed(reader->thread_state, xid, reader->floor, &fault), &fault);
}

static void read_batch(const struct clog_reader *reader, const uint32_t *xids, size_t count,
                       uint8_t *committed)
{
    read_each(read_one, reader, xids, count, committed);
}

const struct clog_kernel clog_model = {MODEL_ID("pg-model", 18), read_batch, read_one};
const struct clog_kernel clog_model_15 = {MODEL_ID("pg-model-15", 15), read_batch, read_one};
