# The timing core needs libc alone, because a server cannot load a module that links jemalloc.
add_library(timing STATIC clock.c counters.c latency.c measurement.c memory.c passes.c rounds.c sysfile.c team.c)
target_include_directories(timing PUBLIC ..)
target_link_libraries(timing PUBLIC kernels)
