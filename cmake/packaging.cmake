# What `cmake --install` and `cpack` deliver. An installed tree may be moved as a whole.
include(CMakePackageConfigHelpers)

install(TARGETS visbench)
install(DIRECTORY workloads/presets examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/visbench)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC PATTERN visbench.1 EXCLUDE)
install(FILES docs/visbench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/visibility)
install(TARGETS visibility EXPORT visibility INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT visibility FILE visibility-config.cmake NAMESPACE visibility:: DESTINATION ${package_directory})
write_basic_package_version_file(visibility-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/visibility-config-version.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/visibility.pc.in visibility.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/visibility.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The server's folder is outside the prefix, so only `cmake --install BUILD --component visscan` writes there.
if(TARGET visscan)
  ask_pg_config(server_libraries ${VISBENCH_PG_CONFIG} --pkglibdir)
  install(TARGETS visscan LIBRARY DESTINATION ${server_libraries} COMPONENT visscan EXCLUDE_FROM_ALL)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The visbench project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "benchmarks of MVCC visibility and transaction ID allocation")
set(CPACK_PACKAGE_DESCRIPTION
    "Times PostgreSQL-style visibility checks on pinned threads, and compares hosts.
Includes libvisibility and its header.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
