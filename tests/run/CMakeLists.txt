add_unit_test(selection SOURCES selection.c LIBRARIES run)
add_unit_test(step SOURCES step.c LIBRARIES steps)
add_unit_test(warnings SOURCES warnings.c LIBRARIES run)
add_script_test(run-command command.sh)
add_script_test(run-interrupt interrupt.sh)

# The linker takes the table in planted.c, and never reaches for the library's.
add_executable(visbench_planted planted.c)
target_link_libraries(visbench_planted PRIVATE commands)
add_script_test(run-planted planted.sh)
