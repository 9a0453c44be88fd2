pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)

file(GLOB sources CONFIGURE_DEPENDS *.c capture/*.c versus/*.c)
add_library(postgres STATIC ${sources})
export_headers(postgres .)
target_link_libraries(postgres PUBLIC run workloads PkgConfig::LIBPQ)

# add_server_module(TARGET PG_CONFIG) builds TARGET.so, beside the program, for that server.
function(add_server_module target pg_config)
  execute_process(COMMAND ${pg_config} --includedir-server OUTPUT_VARIABLE headers
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT EXISTS "${headers}/postgres.h")
    message(WARNING "${pg_config} names no server headers, so ${target} is not built")
    return()
  endif()
  set(directory ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/module)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.c)
  add_library(${target} MODULE ${sources})
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  export_headers(${target} ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${headers} ${directory}/shim)
  # The server's headers count on the first three. The last spares each call into the server a jump.
  target_compile_options(${target} PRIVATE -fno-strict-aliasing -fwrapv -Wno-conversion -fno-plt)
  target_compile_options(${target} PRIVATE ${ALIGN_TIMED_LOOPS})
  # Never jemalloc, which a running server cannot load.
  target_link_libraries(${target} PRIVATE suites)
endfunction()

set(VISBENCH_PG_CONFIG "" CACHE STRING "The pg_config of a server to build the module for")
if(VISBENCH_PG_CONFIG)
  add_server_module(server_module ${VISBENCH_PG_CONFIG})
endif()
