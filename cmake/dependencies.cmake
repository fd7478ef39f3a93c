# What the library needs. The tools and the tests find their own.

find_package(PkgConfig REQUIRED)
find_package(FlatBuffers REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(COPPICE_FARMHASH farmhash REQUIRED)

# fmt 12 deprecates the only ways that fmt 9 has to get `format` without its heavy header, and the
# text of a checked format string.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
  add_compile_options(-Wno-deprecated-declarations)
endif()

# Only their headers are used.
pkg_check_modules(highway REQUIRED libhwy)
find_path(COPPICE_XXHASH xxhash.h REQUIRED)
find_path(COPPICE_HIGHWAYHASH highwayhash/sip_hash.h REQUIRED)
find_path(COPPICE_PROTOZERO protozero/pbf_reader.hpp REQUIRED)
find_path(COPPICE_DATE date/date.h REQUIRED)
find_path(COPPICE_FAST_FLOAT fast_float/fast_float.h REQUIRED)
