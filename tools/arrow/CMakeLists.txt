# The module that reads and writes Parquet and Arrow files. Without Arrow it is left out.

foreach(package Arrow Parquet)
  find_package(${package} CONFIG QUIET PATHS ${PROJECT_SOURCE_DIR}/build/arrow)
  if(NOT ${package}_FOUND OR ${package}_VERSION VERSION_LESS 21)
    message(STATUS "Apache ${package} 21 or later was not found: no module for Parquet files")
    return()
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(coppice_arrow MODULE ${sources})
coppice_target(coppice_arrow)
coppice_compile_by_folder(coppice_arrow)
target_compile_options(coppice_arrow PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(coppice_arrow PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(coppice_arrow PRIVATE Parquet::parquet_shared Arrow::arrow_shared)
set(built_dir ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/coppice)
set(installed_dir ${CMAKE_INSTALL_LIBDIR}/coppice)
set_target_properties(coppice_arrow PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${built_dir} INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS coppice_arrow RUNTIME_DEPENDENCY_SET arrow_libraries
        DESTINATION ${installed_dir} COMPONENT parquet)

# An Arrow from conda-forge needs the newer C++ library that lies beside it. A process has only
# one, so the command must find that first, in the module's folder.
get_target_property(arrow_dir Arrow::arrow_shared LOCATION)
cmake_path(GET arrow_dir PARENT_PATH arrow_dir)
if(NOT arrow_dir IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES AND EXISTS ${arrow_dir}/libstdc++.so.6)
  file(MAKE_DIRECTORY ${built_dir})
  foreach(library libstdc++.so.6 libgcc_s.so.1)
    file(CREATE_LINK ${arrow_dir}/${library} ${built_dir}/${library} SYMBOLIC)
  endforeach()
  # The installed module takes all those libraries along.
  install(RUNTIME_DEPENDENCY_SET arrow_libraries DESTINATION ${installed_dir} COMPONENT parquet
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util)\\.so")
endif()
