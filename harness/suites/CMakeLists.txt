add_subdirectory(history)

# Links neither hwloc, jemalloc nor Jansson: the PostgreSQL module takes suites from this archive.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(suites STATIC ${sources})
export_headers(suites .)
target_link_libraries(suites PUBLIC timing kernels visibility_calls workloads history)
target_compile_options(suites PRIVATE ${ALIGN_TIMED_LOOPS})
