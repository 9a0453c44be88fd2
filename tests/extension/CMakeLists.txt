# add_visscan_tests(NAME PG_CONFIG TARGET) tests that build of visscan in that server.
function(add_visscan_tests name pg_config target)
  add_server_library(${target}_planted MODULE ${pg_config} planted.c)
  target_link_libraries(${target}_planted PRIVATE ${target}_objects)
  foreach(symbol XLogNeedsFlush TransactionIdGetStatus GetConfigOption heap_page_prune_opt)
    target_link_options(${target}_planted PRIVATE LINKER:--wrap=${symbol})
  endforeach()
  add_server_library(${target}_neighbour MODULE ${pg_config} neighbour.c)
  set_target_properties(${target}_planted ${target}_neighbour
                        PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  foreach(script queries guards concurrent crash truncation)
    add_test(NAME visscan_${script}_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${pg_config} $<TARGET_FILE:${target}>
                     $<TARGET_FILE:${target}_planted> $<TARGET_FILE:${target}_neighbour>)
    set_tests_properties(visscan_${script}_${name} PROPERTIES LABELS "script;postgres")
  endforeach()
endfunction()

add_unit_test(visscan_back_off SOURCES back_off.c ${PROJECT_SOURCE_DIR}/extension/back_off.c LIBRARIES core)
export_headers(test_visscan_back_off ${PROJECT_SOURCE_DIR}/extension)

if(NOT VISBENCH_PG_CONFIG)
  return()
endif()
add_visscan_tests(server ${VISBENCH_PG_CONFIG} visscan)
add_script_test(visscan_install install.sh LABELS package)

string(REPLACE ":" ";" others "$ENV{VISBENCH_PG_CONFIGS}")
set(number 1)
foreach(pg_config ${others})
  math(EXPR number "${number} + 1")
  add_visscan(visscan_${number} ${pg_config})
  add_visscan_tests(server_${number} ${pg_config} visscan_${number})
endforeach()
