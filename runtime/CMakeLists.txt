file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
coppice_library(coppice_runtime ${sources})
target_include_directories(coppice_runtime PUBLIC include)
target_link_libraries(coppice_runtime
  PUBLIC fmt::fmt TBB::tbb Threads::Threads PRIVATE coppice_schema PkgConfig::utf8proc)

# It is optimized so that it inlines the standard library, or the linker would give it the
# instrumented copies of other files.
if(COPPICE_SANITIZE STREQUAL "thread")
  set_source_files_properties(parallel/parallel.cc PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize=thread;-O2" COMPILE_DEFINITIONS COPPICE_TSAN)
endif()
