# The libraries that a host links: coppice::coppice (shared) and coppice::static.

set(coppice_objects $<TARGET_OBJECTS:coppice_runtime> $<TARGET_OBJECTS:coppice_ops>)
add_library(coppice SHARED ${coppice_objects})
add_library(coppice_static STATIC ${coppice_objects})
add_library(coppice::coppice ALIAS coppice)
add_library(coppice::static ALIAS coppice_static)

foreach(library coppice coppice_static)
  coppice_target(${library})
  add_dependencies(${library} coppice_runtime coppice_ops)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/ops/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE
    fmt::fmt TBB::tbb Threads::Threads PkgConfig::re2 PkgConfig::utf8proc ${COPPICE_FARMHASH})
endforeach()
set_target_properties(coppice_static PROPERTIES OUTPUT_NAME coppice EXPORT_NAME static)
coppice_export_only(coppice ${PROJECT_SOURCE_DIR}/cmake/exports.map)
