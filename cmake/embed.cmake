# embed_files(TARGET TABLE FILE...) compiles text files into the target, so that the program needs no data directory.
# It defines `const struct embedded_file TABLE[]`; see common/embedded.h.
function(embed_files target table)
  set(rows "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file STEM name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    string(APPEND rows "{\"${name}\", (const char[]){${bytes}0}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${table}.c @ONLY
       CONTENT "#include \"common/embedded.h\"\nconst struct embedded_file @table@[] = {\n@rows@{0}};\n")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
endfunction()
