pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)

add_subdirectory(result)
add_subdirectory(report)

include_directories(.)
foreach(part measure suites run postgres cli)
  add_subdirectory(${part})
endforeach()
