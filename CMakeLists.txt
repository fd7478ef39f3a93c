cmake_minimum_required(VERSION 3.25)
project(coppice VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A small, fast runtime for tabular machine-learning graphs")

option(COPPICE_BUILD_TOOLS "Build the importers and the coppice command" ${PROJECT_IS_TOP_LEVEL})
option(COPPICE_BUILD_TESTS "Define the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(COPPICE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
set(COPPICE_SANITIZE "" CACHE STRING "The value of -fsanitize=, such as address,undefined")

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(schema)
add_subdirectory(runtime)
add_subdirectory(ops)
if(COPPICE_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(COPPICE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
