#include "suites/registry.h"

const struct suite *const all_suites[] = {&snapshot_suite, &clog_suite,    &hint_suite,
                                          &page_suite,     &vacuum_suite,  &xid_suite,
                                          &mixed_suite,    &machine_suite, NULL};
