# These kernels gain nothing from the byte instructions of AVX3_DL, so they do without that copy.
set_source_files_properties(trees/forest/step_kernel.cc trees/forest/credit_kernel.cc
  PROPERTIES COMPILE_OPTIONS -UHWY_WANT_AVX3_DL)

# With a sanitizer's checks in their unrolled loops, Clang takes many minutes to optimize these.
if(COPPICE_SANITIZE)
  set_source_files_properties(trees/forest/block_kernel.cc trees/forest/lane_kernel.cc
    PROPERTIES COMPILE_OPTIONS -O0)
endif()
