set_source_files_properties(math/exponentials.cc math/dense_layer.cc math/histogram_bins.cc
  PROPERTIES COMPILE_OPTIONS "${without_avx3_dl}")

# A copy of Eigen for each instruction set. Each has a namespace of its own and is always optimized,
# or the linker could mix their functions, or the standard library's, with each other's or a host's.
function(coppice_eigen_copy file namespace)
  set_source_files_properties(math/gemm/${file} PROPERTIES
    COMPILE_DEFINITIONS "Eigen=${namespace};EIGEN_NO_DEBUG;EIGEN_DONT_PARALLELIZE"
    COMPILE_OPTIONS "-O2;-fno-sanitize=all;${ARGN}")
endfunction()

coppice_eigen_copy(plain.cc CoppiceEigen)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  coppice_eigen_copy(avx2.cc CoppiceEigenAvx2 -mavx2 -mfma)
  # g++ 12 warns about its own intrinsics. Eigen 5's unrolled kernels would take 160 KB.
  coppice_eigen_copy(avx512.cc CoppiceEigenAvx512 -mavx512f -mavx512dq -mfma -Wno-uninitialized
                     -DEIGEN_USE_AVX512_GEMM_KERNELS=0)
endif()
