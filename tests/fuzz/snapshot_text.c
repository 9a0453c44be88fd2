/* pg_snapshot text, through to the snapshot kernels. */
#include <string.h>

#include "agree.h"
#include "fuzz.h"
#include "workloads/snapshot_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct snapshot snapshot;
    struct error err = {0};

    if (snapshot_text_parse(&snapshot, text, &err)) {
        for (size_t i = 0; i < snapshot.xip_count; i++)
            require(snapshot.xip[i] - snapshot.xmin < snapshot_window(&snapshot),
                    "%s: XID %u is outside the window", text, snapshot.xip[i]);
        agree_on_bare_snapshot(&snapshot);
        snapshot_free(&snapshot);
    } else {
        require_refusal(&err);
    }
    free(text);
    return 0;
}
