pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(workloads STATIC ${sources})
file(GLOB preset_files CONFIGURE_DEPENDS presets/*.ini)
embed_files(workloads presets ${preset_files})
export_headers(workloads .)
target_link_libraries(workloads PUBLIC common core PRIVATE PkgConfig::INIH)
