# Shared only: a static archive would expose the kernels' unprefixed internal names.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(visibility SHARED ${sources})
target_link_libraries(visibility PRIVATE kernels)
target_link_options(visibility PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(visibility INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
set_target_properties(visibility PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/visibility.h)
