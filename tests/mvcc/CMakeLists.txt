foreach(part xid snapshot logs page visibility)
  add_unit_test(mvcc_${part} SOURCES ${part}.c world.c LIBRARIES workloads)
endforeach()
