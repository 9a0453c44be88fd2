pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)

# The loops that call kernels are timed too. One that straddles two cache lines can take a cycle more for each call.
set(ALIGN_TIMED_LOOPS -falign-functions=64 -falign-loops=64 CACHE INTERNAL "")

foreach(part result report diagnosis measure suites run postgres cli)
  add_subdirectory(${part})
endforeach()
