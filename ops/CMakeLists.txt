file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
coppice_library(coppice_ops ${sources})
target_include_directories(coppice_ops PUBLIC include)
target_link_libraries(coppice_ops
  PUBLIC coppice_runtime
  PRIVATE Eigen3::Eigen PkgConfig::re2 PkgConfig::utf8proc ${COPPICE_FARMHASH})

# `without_avx3_dl` is for kernels that gain nothing from that target's byte instructions.
set(without_avx3_dl -UHWY_WANT_AVX3_DL)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # Every such processor has NEON. SVE's vectors have no size, and the kernels keep arrays of them.
  target_compile_definitions(coppice_ops PUBLIC HWY_COMPILE_ONLY_STATIC
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  # Or Highway 1.0 compiles NEON for the crypto extension, and std::array cannot inline its vectors.
  target_compile_definitions(coppice_ops PUBLIC TOOLCHAIN_MISS_SYS_AUXV_H)
elseif(highway_VERSION VERSION_GREATER 1.0.3)
  # Later releases have more targets, and another plain one. These keep to the same five as below.
  set(others "HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_SCALAR")
  target_compile_definitions(coppice_ops PUBLIC HWY_WANT_AVX3_DL HWY_BROKEN_EMU128=1
    "HWY_DISABLED_TARGETS=~(HWY_AVX3_DL|${others})")
  set(without_avx3_dl -UHWY_DISABLED_TARGETS "-DHWY_DISABLED_TARGETS=~(${others})")
else()
  # SSSE3 would add a copy of each SIMD kernel, for processors that the plain target serves.
  target_compile_definitions(coppice_ops PUBLIC HWY_WANT_AVX3_DL HWY_DISABLED_TARGETS=HWY_SSSE3)
endif()
# Highway's assertions would need its library; common/simd_dispatch.h says why that is not linked.
target_compile_definitions(coppice_ops PUBLIC HWY_IS_DEBUG_BUILD=0)

# A family whose files need flags of their own sets them in its flags.cmake.
file(GLOB family_flags CONFIGURE_DEPENDS */flags.cmake)
foreach(flags IN LISTS family_flags)
  include(${flags})
endforeach()
