/* A heap page, read with a real capture's snapshot and logs, through to the page and vacuum kernels. */
#include <libgen.h>

#include "agree.h"
#include "inputs.h"
#include "mvcc/xid.h"
#include "workloads/capture/reader.h"

#define FIXTURES_MAX 256

static const struct dataset *fixture_dataset(uint8_t choice)
{
    static struct capture captures[FIXTURES_MAX];
    static glob_t versions;

    if (versions.gl_pathc == 0) {
        versions = fixture_versions();
        require(versions.gl_pathc > 0 && versions.gl_pathc <= FIXTURES_MAX, "%zu captures",
                versions.gl_pathc);
        for (size_t i = 0; i < versions.gl_pathc; i++) {
            struct error err;

            require(capture_open(&captures[i], dirname(versions.gl_pathv[i]), &err), "%s", err.message);
        }
    }
    return &captures[choice % versions.gl_pathc].dataset;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct combo_command combos[] = {{0, 1}, {1, 3}, {2, 2}};
    struct page_input input = {0};
    uint32_t own_xids[3];
    struct error err = {0};

    memcpy(&input, data, min_u64(size, sizeof input));
    if (!page_check(input.page, &err)) {
        require_refusal(&err);
        return 0;
    }
    const struct dataset *dataset = fixture_dataset(input.fixture);
    struct reader reader = dataset_reader(dataset);

    if (xid_is_normal(input.own_xid)) {
        for (size_t i = 0; i < COUNT_OF(own_xids); i++)
            own_xids[i] = i == 0 ? input.own_xid : xid_next(own_xids[i - 1]);
        reader.own = (struct own_xact){own_xids, input.own_count % COUNT_OF(own_xids) + 1, input.own_command,
                                       combos, COUNT_OF(combos)};
    }
    agree_on_page(&reader, dataset_vacuum_cutoffs(dataset), input.page, 1ull << input.log2_tuples % 32);
    return 0;
}
