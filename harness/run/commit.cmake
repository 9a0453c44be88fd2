# Writes commit.h, and leaves it untouched if nothing has changed.
cmake_minimum_required(VERSION 3.20)
if("${COMMIT}" STREQUAL "" AND EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git -C "${SOURCE}" describe --always --dirty --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT commit.h CONTENT "#define BUILD_COMMIT \"@COMMIT@\"\n" @ONLY)
