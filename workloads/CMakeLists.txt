pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

# Each preset becomes a row of the table that presets.h declares.
file(GLOB preset_files CONFIGURE_DEPENDS presets/*.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
foreach(preset_file IN LISTS preset_files)
  cmake_path(GET preset_file STEM name)
  file(READ ${preset_file} text HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text ${text})
  string(APPEND preset_rows "{\"${name}\", \"${text}\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.c @ONLY
     CONTENT "#include \"workloads/presets.h\"\nconst struct preset presets[] = {\n@preset_rows@{0}};\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(workloads STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/presets.c)
export_headers(workloads .)
target_link_libraries(workloads PUBLIC common core PRIVATE PkgConfig::INIH)
