add_xid_managers(xid_managers_paused PAUSE_AT_RACES)

add_unit_test(xid_managers SOURCES managers.c LIBRARIES xid_managers)
add_unit_test(xid_threads SOURCES threads.c players.c LIBRARIES xid_managers LABELS threads)
add_unit_test(xid_races SOURCES races.c players.c unsound.c LIBRARIES xid_managers_paused LABELS threads)
# The unsound managers are made of the sound ones' parts.
target_compile_definitions(test_xid_races PRIVATE BUILD_SUFFIX=base)
add_unit_test(xid_suites SOURCES suites.c players.c LIBRARIES suites)
