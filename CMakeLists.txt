cmake_minimum_required(VERSION 3.25)
project(coppice VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A small, fast runtime for tabular machine-learning graphs")

option(COPPICE_BUILD_TOOLS "Build the importers and the coppice command" ${PROJECT_IS_TOP_LEVEL})
option(COPPICE_BUILD_TESTS "Define the target `tests`, with the examples and benchmarks" OFF)
option(COPPICE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(COPPICE_COMPILE_BY_FOLDER "Compile the files of each folder as one" ON)
set(COPPICE_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/archives.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(schema)
add_subdirectory(runtime)
add_subdirectory(ops)
include(cmake/libraries.cmake)
add_subdirectory(bindings/c)
if(COPPICE_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(COPPICE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
endif()

# scikit-build-core sets SKBUILD when pip builds the Python package.
if(SKBUILD)
  add_subdirectory(bindings/python)
elseif(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
