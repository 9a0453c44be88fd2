# A project of its own, built against an installed libvisibility.
cmake_minimum_required(VERSION 3.20)
project(scan-page LANGUAGES C)

find_package(visibility 0.1 REQUIRED)
add_executable(scan-page scan-page.c)
target_link_libraries(scan-page PRIVATE visibility::visibility)
