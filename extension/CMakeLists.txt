# add_visscan(TARGET PG_CONFIG) builds TARGET.so for that server, from the objects in TARGET_objects.
function(add_visscan target pg_config)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.c)
  add_server_library(${target}_objects OBJECT ${pg_config} ${sources})
  if(TARGET ${target}_objects)
    target_link_libraries(${target}_objects PUBLIC core)
    add_server_library(${target} MODULE ${pg_config})
    target_link_libraries(${target} PRIVATE ${target}_objects)
  endif()
endfunction()

if(VISBENCH_PG_CONFIG)
  add_visscan(visscan ${VISBENCH_PG_CONFIG})
endif()
