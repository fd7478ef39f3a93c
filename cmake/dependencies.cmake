# What the library needs. The tools and the tests find their own.

find_package(PkgConfig REQUIRED)
find_package(FlatBuffers REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(COPPICE_FARMHASH farmhash REQUIRED)

# Only their headers are used.
find_path(COPPICE_HIGHWAY hwy/highway.h REQUIRED)
find_path(COPPICE_XXHASH xxhash.h REQUIRED)
find_path(COPPICE_HIGHWAYHASH highwayhash/sip_hash.h REQUIRED)
find_path(COPPICE_PROTOZERO protozero/pbf_reader.hpp REQUIRED)
find_path(COPPICE_DATE date/date.h REQUIRED)
find_path(COPPICE_FAST_FLOAT fast_float/fast_float.h REQUIRED)
