# Links neither hwloc, jemalloc nor Jansson: the PostgreSQL module takes suites from this archive.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(suites STATIC ${sources})
target_link_libraries(suites PUBLIC timing workloads xid_managers m)

# The registry lists the suites that exist so far.
foreach(name snapshot clog hint page vacuum xid mixed machine)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} found REGEX "^const struct suite ${name}_suite|^DEFINE_KERNEL_SUITE.${name}")
    if(found)
      string(APPEND present "&${name}_suite,")
    endif()
  endforeach()
endforeach()
set_source_files_properties(registry.c PROPERTIES COMPILE_DEFINITIONS "SUITES=${present}")
