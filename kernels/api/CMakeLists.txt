# The program links these objects too, so that it can time the public calls wherever it is installed.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(visibility_calls OBJECT ${sources})
export_headers(visibility_calls .)
target_link_libraries(visibility_calls PUBLIC core)

# Shared only: a static archive would expose the kernels' unprefixed internal names.
add_library(visibility SHARED)
target_link_libraries(visibility PRIVATE visibility_calls)
target_link_options(visibility PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(visibility INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
set_target_properties(visibility PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/visibility.h)
