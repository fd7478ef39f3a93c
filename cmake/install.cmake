# What `cmake --install` and CPack deliver.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/coppice)

install(TARGETS coppice coppice_c EXPORT shared)
install(TARGETS coppice_static EXPORT static)
install(EXPORT shared NAMESPACE coppice:: DESTINATION ${package_dir})
install(EXPORT static NAMESPACE coppice:: DESTINATION ${package_dir})
install(DIRECTORY runtime/include/ ops/include/ bindings/c/include/ TYPE INCLUDE)
install(FILES schema/graph.fbs DESTINATION ${CMAKE_INSTALL_DATADIR}/coppice)
install(FILES LICENSE TYPE DOC)
if(COPPICE_BUILD_TOOLS)
  install(TARGETS coppice_command coppice_server)
endif()

write_basic_package_version_file(coppice-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/coppice-config.cmake ${PROJECT_BINARY_DIR}/coppice-config-version.cmake
        DESTINATION ${package_dir})

# Paths start from the file's own folder, so an unpacked archive works wherever it lies.
file(RELATIVE_PATH up_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
foreach(library coppice coppice_c)
  configure_file(cmake/coppice.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
# The component `parquet` is many times the size of the rest, so it is not in this archive.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} coppice Unspecified /)
include(CPack)
