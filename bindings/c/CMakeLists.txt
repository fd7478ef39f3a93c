file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(coppice_c SHARED ${sources})
add_library(coppice::c ALIAS coppice_c)
coppice_target(coppice_c)
coppice_compile_by_folder(coppice_c)
target_compile_definitions(coppice_c PRIVATE COPPICE_VERSION="${PROJECT_VERSION}")
set_target_properties(coppice_c PROPERTIES EXPORT_NAME c INTERFACE_COMPILE_FEATURES "")
target_include_directories(coppice_c PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(coppice_c PRIVATE coppice_ops)
coppice_export_only(coppice_c ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
