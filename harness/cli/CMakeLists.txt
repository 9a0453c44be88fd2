# Objects, so that a test can link the same program with a kernel table of its own.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(commands OBJECT ${sources})
export_headers(commands .)
target_compile_definitions(commands PRIVATE VISBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(commands PUBLIC diagnosis postgres run report workloads PkgConfig::POPT)

add_executable(visbench)
set_target_properties(visbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(visbench PRIVATE commands)
