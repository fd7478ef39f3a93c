# These kernels gain nothing from the byte instructions of AVX3_DL, so they do without that copy.
set_source_files_properties(math/exponentials.cc PROPERTIES COMPILE_OPTIONS -UHWY_WANT_AVX3_DL)
