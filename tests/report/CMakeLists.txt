add_unit_test(statistics SOURCES statistics_test.c LIBRARIES report)

add_executable(made_up made_up.c)
target_link_libraries(made_up PRIVATE report timing)
