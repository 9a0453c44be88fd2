file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(report STATIC ${sources})
target_include_directories(report PUBLIC ..)
target_link_libraries(report PUBLIC kernels PkgConfig::JANSSON m)
