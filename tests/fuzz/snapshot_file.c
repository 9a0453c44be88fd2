/* An exported snapshot file, through to the snapshot kernels. */
#include "workloads/snapshot_file.h"
#include "agree.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct snapshot snapshot;
    struct error err = {0};

    if (!snapshot_file_parse(&snapshot, (const char *)data, size, &err)) {
        require_refusal(&err);
        return 0;
    }
    agree_on_bare_snapshot(&snapshot);
    snapshot_free(&snapshot);
    return 0;
}
