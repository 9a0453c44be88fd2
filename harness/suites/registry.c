#include "suites/registry.h"

#pragma weak snapshot_suite
#pragma weak clog_suite
#pragma weak hint_suite
#pragma weak page_suite
#pragma weak vacuum_suite
#pragma weak xid_suite
#pragma weak mixed_suite
#pragma weak machine_suite

const struct suite *const all_suites[] = {
    &snapshot_suite, &clog_suite,  &hint_suite,    &page_suite, &vacuum_suite,
    &xid_suite,      &mixed_suite, &machine_suite, NULL,
};
