/* pg_snapshot text, back out to text, and through to the snapshot kernels. */
#include <string.h>

#include "agree.h"
#include "fuzz.h"
#include "workloads/snapshot_text.h"

static void require_round_trip(const struct sql_snapshot *parsed)
{
    char *text = sql_snapshot_format(parsed);
    struct sql_snapshot again;
    struct error err;

    require(sql_snapshot_parse(&again, text, &err), "%s: %s", text, err.message);
    require(again.xmin == parsed->xmin && again.xmax == parsed->xmax &&
                again.xip_count == parsed->xip_count &&
                memcmp(again.xip, parsed->xip, again.xip_count * sizeof *again.xip) == 0,
            "%s reads back as another snapshot", text);
    free(again.xip);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct sql_snapshot parsed;
    struct snapshot snapshot = {0};
    struct error err = {0};
    const bool valid = sql_snapshot_parse(&parsed, text, &err);

    if (valid)
        require_round_trip(&parsed);
    if (valid && sql_snapshot_narrow(&snapshot, &parsed, &err))
        agree_on_bare_snapshot(&snapshot);
    else
        require_refusal(&err);
    snapshot_free(&snapshot);
    free(parsed.xip);
    free(text);
    return 0;
}
