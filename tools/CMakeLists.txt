find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_package(leveldb REQUIRED)
# Only its own package file knows what a newer protobuf needs of Abseil. Older ones have none.
set(CMAKE_FIND_PACKAGE_PREFER_CONFIG ON)
find_package(Protobuf REQUIRED)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(proto tools/import/tensorflow/messages)
add_custom_command(
  OUTPUT ${generated}/${proto}.pb.cc ${generated}/${proto}.pb.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${generated} ${proto}.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/${proto}.proto)
set_source_files_properties(${generated}/${proto}.pb.cc PROPERTIES COMPILE_OPTIONS -w)

set(cbm ${generated}/tools/import/catboost/cbm_generated.h)
add_custom_command(
  OUTPUT ${cbm}
  COMMAND flatbuffers::flatc --cpp -o ${generated}/tools/import/catboost
          ${CMAKE_CURRENT_SOURCE_DIR}/import/catboost/cbm.fbs
  DEPENDS import/catboost/cbm.fbs)

# The page that `inspect --html` writes is compiled in, with the style that reports share.
function(coppice_read_page_files variable)
  set(texts "")
  foreach(name ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS inspect/page/${name})
    file(READ inspect/page/${name} text)
    string(APPEND texts "${text}")
  endforeach()
  set(${variable} "${texts}" PARENT_SCOPE)
endfunction()
coppice_read_page_files(shared_style shared.css)
coppice_read_page_files(style page.css)
coppice_read_page_files(script elements.js flows.js scopes.js layout.js drawing.js
  details.js graph.js importance.js trees.js values.js overview.js main.js)
coppice_read_page_files(page page.html)
string(CONFIGURE "${page}" page @ONLY)
configure_file(inspect/page_template.h.in ${generated}/tools/inspect/page_template.h @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS rows/*.cc text/*.cc)
coppice_library(coppice_io ${sources})
target_link_libraries(coppice_io
  PUBLIC coppice_ops nlohmann_json::nlohmann_json
  PRIVATE absl::strings simdjson::simdjson PkgConfig::minizip ZLIB::ZLIB PkgConfig::isal
          ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS import/*.cc inspect/*.cc review/*.cc)
coppice_library(coppice_tools ${sources} ${cbm} ${generated}/${proto}.pb.cc)
target_include_directories(coppice_tools SYSTEM PUBLIC ${generated})
target_link_libraries(coppice_tools PUBLIC coppice_io protobuf::libprotobuf
  PRIVATE leveldb::leveldb PkgConfig::re2 PkgConfig::utf8proc)

# These and the command are not worth the compiler's full effort.
target_compile_options(coppice_tools PRIVATE $<$<CONFIG:Release>:-O1>)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
coppice_program(coppice_command ${sources})
target_compile_options(coppice_command PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(coppice_command PROPERTIES OUTPUT_NAME coppice)
target_compile_definitions(coppice_command PRIVATE COPPICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(coppice_command
  PRIVATE coppice_tools coppice_io coppice_ops coppice_runtime CLI11::CLI11)

# Loading shared libraries would be most of the time of a short run.
if(NOT COPPICE_SANITIZE)
  coppice_prefer_archives(coppice_command)
endif()

# A sanitized command has the system's shared protobuf, which cannot stand beside Arrow's.
coppice_finds_modules(coppice_command)
if(NOT COPPICE_SANITIZE AND NOT SKBUILD)
  add_subdirectory(arrow)
endif()

add_subdirectory(serve)

file(GLOB sources CONFIGURE_DEPENDS codegen/*.cc)
coppice_program(coppice_codegen EXCLUDE_FROM_ALL ${sources})
target_compile_options(coppice_codegen PRIVATE -O0)
target_link_libraries(coppice_codegen PRIVATE coppice_tools)
