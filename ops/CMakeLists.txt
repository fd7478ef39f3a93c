file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
coppice_library(coppice_ops ${sources})
target_include_directories(coppice_ops PUBLIC include)
target_link_libraries(coppice_ops
  PUBLIC coppice_runtime
  PRIVATE Eigen3::Eigen PkgConfig::re2 PkgConfig::utf8proc ${COPPICE_FARMHASH})

# SSSE3 would add a copy of each SIMD kernel, for processors that the plain target serves.
target_compile_definitions(coppice_ops PUBLIC HWY_WANT_AVX3_DL HWY_DISABLED_TARGETS=HWY_SSSE3)
# Highway's assertions would need its library; common/simd_dispatch.h says why that is not linked.
target_compile_definitions(coppice_ops PUBLIC HWY_IS_DEBUG_BUILD=0)

# A family whose files need flags of their own sets them in its flags.cmake.
file(GLOB family_flags CONFIGURE_DEPENDS */flags.cmake)
foreach(flags IN LISTS family_flags)
  include(${flags})
endforeach()
