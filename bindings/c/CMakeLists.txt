add_library(coppice_c SHARED coppice.cc)
add_library(coppice::c ALIAS coppice_c)
coppice_target(coppice_c)
set_target_properties(coppice_c PROPERTIES EXPORT_NAME c INTERFACE_COMPILE_FEATURES "")
target_include_directories(coppice_c PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(coppice_c PRIVATE coppice_ops)
coppice_export_only(coppice_c ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
