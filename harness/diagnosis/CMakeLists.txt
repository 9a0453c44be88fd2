add_library(diagnosis STATIC cost.c diagnosis.c)
export_headers(diagnosis .)
target_link_libraries(diagnosis PUBLIC report workloads PRIVATE m)
