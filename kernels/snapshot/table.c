#include "snapshot/rivals.h"

const struct snapshot_kernel *const snapshot_kernels[] = {
    SNAPSHOT_RIVALS(KERNEL_ROW) KERNEL_ROW(snapshot_auto) EACH_ISA(KERNEL_ROW, snapshot_limit)};
const size_t snapshot_kernel_count = COUNT_OF(snapshot_kernels);
