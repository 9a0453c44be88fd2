# Plumbing that the workloads and the harness share. It knows nothing of MVCC or of timing.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(common STATIC ${sources})
export_headers(common .)
target_link_libraries(common PUBLIC base)
