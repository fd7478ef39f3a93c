file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
coppice_library(coppice_runtime ${sources})
target_include_directories(coppice_runtime PUBLIC include)
target_link_libraries(coppice_runtime PUBLIC fmt::fmt TBB::tbb PRIVATE coppice_schema PkgConfig::utf8proc)

if(COPPICE_SANITIZE STREQUAL "thread")
  set_source_files_properties(parallel/parallel.cc PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS COPPICE_TSAN)
endif()
