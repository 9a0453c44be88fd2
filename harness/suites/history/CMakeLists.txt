# add_history_checker(NAME MANAGERS) builds the checker against one build of the transaction managers.
function(add_history_checker name managers)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_library(${name} STATIC ${here}/run.c ${here}/verify.c)
  export_headers(${name} ${here})
  target_link_libraries(${name} PUBLIC ${managers})
endfunction()

add_history_checker(history xid_managers)
