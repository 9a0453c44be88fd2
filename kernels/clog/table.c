#include "clog/rivals.h"

const struct clog_kernel *const clog_kernels[] = {CLOG_RIVALS(KERNEL_ROW) KERNEL_ROW(clog_auto)};
const size_t clog_kernel_count = COUNT_OF(clog_kernels);
