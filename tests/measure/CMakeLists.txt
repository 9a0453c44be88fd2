add_unit_test(timing SOURCES timing.c LIBRARIES timing)
add_unit_test(placement SOURCES placement.c LIBRARIES measure)
add_unit_test(team SOURCES team.c LIBRARIES measure LABELS threads)
add_unit_test(host SOURCES host.c LIBRARIES measure)
