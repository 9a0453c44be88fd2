# scripts/fuzz links these with libFuzzer. Other builds only compile them, for warnings and lint.
add_library(fuzz_agree STATIC agree.c)
target_link_libraries(fuzz_agree PUBLIC kernels workloads)

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE workloads)

foreach(target snapshot_file snapshot_text page slru workload result)
  if(VISBENCH_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(fuzz_${target} ${target}.c)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${target} OBJECT ${target}.c)
  endif()
  target_link_libraries(fuzz_${target} PRIVATE $<IF:$<STREQUAL:${target},result>,report,fuzz_agree>)
endforeach()
