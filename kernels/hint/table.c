#include "hint/rivals.h"

const struct hint_kernel *const hint_kernels[] = {HINT_RIVALS(KERNEL_ROW)};
const size_t hint_kernel_count = COUNT_OF(hint_kernels);
