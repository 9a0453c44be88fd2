add_unit_test(xid_managers SOURCES managers.c LIBRARIES xid_managers)
add_unit_test(xid_threads SOURCES threads.c histories.c LIBRARIES history LABELS threads)

add_xid_managers(xid_managers_paused -DPAUSE_AT_RACES)
add_history_checker(history_paused xid_managers_paused)
target_sources(xid_managers_paused PRIVATE ${PROJECT_SOURCE_DIR}/kernels/lock/lwlock.c) # it has race points too
add_unit_test(xid_races SOURCES races.c histories.c unsound.c LIBRARIES history_paused LABELS threads)

add_xid_managers(xid_managers_buffered -include${CMAKE_CURRENT_SOURCE_DIR}/store_buffers.h)
add_unit_test(xid_fences SOURCES fences.c LIBRARIES xid_managers_buffered)

add_unit_test(xid_suites SOURCES suites.c histories.c LIBRARIES suites LABELS threads)
