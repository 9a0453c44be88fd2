# add_xid_managers(NAME [DEFINITION...]) builds the transaction managers and the history checker.
function(add_xid_managers name)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB designs CONFIGURE_DEPENDS ${here}/*.c)
  set(shared ${designs})
  list(FILTER shared INCLUDE REGEX "/(history_[a-z]+|log|manager|table)\\.c$")
  list(REMOVE_ITEM designs ${shared})

  add_library(${name} STATIC ${shared})
  target_compile_definitions(${name} PUBLIC ${ARGN})
  target_link_libraries(${name} PUBLIC kernels)

  set(builds base)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(APPEND builds lse)
    set(flags_base -march=armv8-a -mno-outline-atomics)
    set(flags_lse -march=armv8-a+lse)
  endif()
  # Each build has its own copy of the lock as well, under names of its own.
  foreach(build IN LISTS builds)
    add_library(${name}_${build} OBJECT ${designs} ${here}/../lock/lwlock.c)
    target_compile_definitions(${name}_${build} PRIVATE ${ARGN} BUILD_SUFFIX=${build})
    target_compile_options(${name}_${build} PRIVATE ${flags_${build}})
    target_link_libraries(${name}_${build} PRIVATE kernels)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_${build}>)
  endforeach()
endfunction()

add_xid_managers(xid_managers)
