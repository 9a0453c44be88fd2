# export_headers(TARGET DIRECTORY...) lets the target, and whatever links it, write #include "DIRECTORY/file.h".
# No include path names a source directory, so including a layer that is not linked fails to compile.
function(export_headers target)
  set(links ${CMAKE_CURRENT_BINARY_DIR}/include/${target})
  file(MAKE_DIRECTORY ${links})
  foreach(directory IN LISTS ARGN)
    file(REAL_PATH ${directory} path)
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK ${path} ${links}/${name} SYMBOLIC)
  endforeach()
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${links}>)
endfunction()
