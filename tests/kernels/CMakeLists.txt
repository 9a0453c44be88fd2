add_library(random_world STATIC random_world.c)
target_include_directories(random_world PRIVATE ..)
target_link_libraries(random_world PUBLIC kernels PkgConfig::CMOCKA)

foreach(name lookups pages)
  add_unit_test(kernel_${name} SOURCES ${name}.c LIBRARIES random_world LABELS vector)
endforeach()
add_unit_test(kernel_model SOURCES model.c LIBRARIES kernels LABELS threads)
