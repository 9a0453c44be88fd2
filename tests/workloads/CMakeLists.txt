add_unit_test(simulator SOURCES simulator.c LIBRARIES workloads)
