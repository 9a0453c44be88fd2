pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(workloads STATIC ${sources})
target_include_directories(workloads PUBLIC .)
target_link_libraries(workloads PUBLIC kernels PRIVATE PkgConfig::INIH)
