# The timing core needs libc alone, because a server cannot load a module that links jemalloc.
add_library(timing STATIC clock.c counters.c latency.c memory.c passes.c rounds.c sysfile.c team.c)
target_include_directories(timing PUBLIC ..)
target_link_libraries(timing PUBLIC measurement kernels)

add_library(measure STATIC host.c number_list.c pinned_team.c placement.c quota.c topology.c)
target_link_libraries(measure PUBLIC timing PkgConfig::HWLOC PkgConfig::JEMALLOC)
