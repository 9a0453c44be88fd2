file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/kernels/(xid|api)/")
set(vector_sources ${sources})
list(FILTER vector_sources INCLUDE REGEX "\\.vec\\.c$")
list(FILTER sources EXCLUDE REGEX "\\.vec\\.c$")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(isas scalar avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(isas scalar neon sve)
else()
  message(FATAL_ERROR "visbench runs on x86-64 and AArch64, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()
set(flags_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
set(flags_sve -march=armv8.2-a+sve)

# Scalar kernels must stay scalar, and no kernel's speed should hang on where the linker put it.
add_compile_options(-fno-tree-vectorize -fno-tree-slp-vectorize -falign-functions=64)

add_library(kernels STATIC ${sources})
target_include_directories(kernels PUBLIC .)
target_link_libraries(kernels PUBLIC Threads::Threads)

# A *.vec.c file is one kernel text, built once for each instruction set.
foreach(isa IN LISTS isas)
  add_library(kernels_${isa} OBJECT ${vector_sources})
  target_include_directories(kernels_${isa} PRIVATE .)
  target_compile_definitions(kernels_${isa} PRIVATE "VEC_HEADER=\"simd/${isa}.h\"")
  target_compile_options(kernels_${isa} PRIVATE ${flags_${isa}})
  target_sources(kernels PRIVATE $<TARGET_OBJECTS:kernels_${isa}>)
endforeach()

add_subdirectory(xid)
add_subdirectory(api)
