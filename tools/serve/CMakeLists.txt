pkg_check_modules(microhttpd REQUIRED libmicrohttpd)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS http/*.cc models/*.cc protocols/*.cc)
coppice_library(coppice_serving ${sources})
target_compile_definitions(coppice_serving PRIVATE COPPICE_VERSION="${PROJECT_VERSION}")
# By its flags, libmicrohttpd stays a shared library, which the system can patch.
target_include_directories(coppice_serving SYSTEM PRIVATE ${microhttpd_INCLUDE_DIRS})
target_link_libraries(coppice_serving
  PUBLIC coppice_tools PRIVATE ${microhttpd_LDFLAGS} simdjson::simdjson ZLIB::ZLIB)

# `coppice serve` hands over to it. The target coppice_command does not build it.
coppice_program(coppice_server main.cc service.cc)
set_target_properties(coppice_server PROPERTIES OUTPUT_NAME coppice-serve)
target_link_libraries(coppice_server
  PRIVATE coppice_serving coppice_tools coppice_io coppice_ops coppice_runtime)

# The system's shared protobuf and zlib cannot stand beside those of Arrow's module.
if(NOT COPPICE_SANITIZE)
  coppice_prefer_archives(coppice_server)
endif()
coppice_finds_modules(coppice_server)
