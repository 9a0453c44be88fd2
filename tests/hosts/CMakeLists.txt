add_library(coarse_clock MODULE coarse_clock.c)
set_target_properties(coarse_clock PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(coarse_clock PRIVATE ${CMAKE_DL_LIBS})

add_script_test(hosts-cpus cpus.sh)
add_script_test(hosts-output output.sh)
# A sanitizer's runtime cannot live under an address-space cap, an emulator or a preloaded library.
if(NOT VISBENCH_SANITIZE)
  add_script_test(hosts-limits limits.sh)
  add_script_test(hosts-old-cpu old-cpu.sh)
endif()
