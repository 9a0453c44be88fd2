# Building code that a PostgreSQL server loads.
set(VISBENCH_PG_CONFIG "" CACHE STRING "The pg_config of a server to build visscan and the timing module for")

# ask_pg_config(VARIABLE PG_CONFIG OPTION)
function(ask_pg_config variable pg_config option)
  execute_process(COMMAND ${pg_config} ${option} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

# add_server_library(TARGET TYPE PG_CONFIG SOURCE...) is add_library() with that server's headers. A MODULE is
# built as TARGET.so, beside the program. If the headers are missing, it warns and adds no target.
function(add_server_library target type pg_config)
  ask_pg_config(headers ${pg_config} --includedir-server)
  if(NOT EXISTS "${headers}/postgres.h")
    message(WARNING "${pg_config} names no server headers, so ${target} is not built")
    return()
  endif()
  add_library(${target} ${type} ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${headers} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shim)
  # The server's headers count on the first three. The last spares each call into the server a jump.
  target_compile_options(${target} PRIVATE -fno-strict-aliasing -fwrapv -Wno-conversion -fno-plt)
endfunction()
