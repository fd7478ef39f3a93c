set_source_files_properties(trees/forest/step_kernel.cc trees/forest/credit_kernel.cc
  PROPERTIES COMPILE_OPTIONS "${without_avx3_dl}")

# With a sanitizer's checks in their unrolled loops, Clang takes many minutes to optimize these.
if(COPPICE_SANITIZE)
  set_source_files_properties(trees/forest/block_kernel.cc trees/forest/lane_kernel.cc
    PROPERTIES COMPILE_OPTIONS -O0)
endif()
