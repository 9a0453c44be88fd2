add_subdirectory(history)

# Links neither hwloc, jemalloc nor Jansson: the PostgreSQL module takes suites from this archive.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(suites STATIC ${sources})
target_link_libraries(suites PUBLIC timing kernels workloads history m)
