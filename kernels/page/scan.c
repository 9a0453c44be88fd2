#include "page/scan.h"

size_t scan_bytes(enum scan_needs needs, const struct scan_request *request)
{
    (void)needs;
    (void)request;
    return 0;
}

void scan_prepare(struct scan *scan, enum scan_needs needs, const struct scan_request *request, void *memory)
{
    (void)needs;
    (void)memory;
    *scan = (struct scan){.reader = request->reader, .backend = request->backend};
}
