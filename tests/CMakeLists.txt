find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cc)
add_library(coppice_test_support OBJECT ${sources})
coppice_target(coppice_test_support)
coppice_compile_by_folder(coppice_test_support)
target_link_libraries(coppice_test_support PUBLIC coppice_tools GTest::gmock rapidcheck)
target_compile_definitions(coppice_test_support PRIVATE COPPICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_custom_target(tests)

# Each folder of tests is one program: ops/math gives ops_math_test.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  string(REPLACE "/" "_" name ${folder}_test)
  file(GLOB sources ${folder}/*_test.cc)
  coppice_program(${name} ${sources})
  target_link_libraries(${name} PRIVATE coppice_test_support GTest::gtest_main)
  # The code under test is optimized; optimizing the tests would only lengthen the build.
  target_compile_options(${name} PRIVATE -O0)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${folder}/link.cmake OPTIONAL)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()
target_compile_options(coppice_test_support PRIVATE -O0)
target_link_libraries(c_test PRIVATE coppice::c)

add_test(NAME generated_files COMMAND coppice_codegen ${PROJECT_SOURCE_DIR} --check)
add_test(NAME schema_v1 COMMAND $<TARGET_FILE:flatbuffers::flatc>
  --conform ${CMAKE_CURRENT_SOURCE_DIR}/frozen/v1/graph.fbs ${PROJECT_SOURCE_DIR}/schema/graph.fbs)

# The command, the manual's commands and the server, as a user meets them.
add_test(NAME command COMMAND python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/command)
set_tests_properties(command PROPERTIES
  ENVIRONMENT COPPICE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 600)

# What ThreadSanitizer runs.
foreach(name runtime_test ops_boosted_trees_test)
  add_test(NAME ${name}_concurrent COMMAND ${name} --gtest_brief=1 --gtest_filter=*Concurrent*)
  set_tests_properties(${name}_concurrent PROPERTIES LABELS concurrent)
endforeach()

add_test(NAME command_concurrent
  COMMAND python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/command
          -k many_batches -k shards -k under_load)
set_tests_properties(command_concurrent PROPERTIES
  ENVIRONMENT COPPICE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} LABELS concurrent)

find_package(benchmark REQUIRED)
coppice_program(runtime_benchmark benchmarks/runtime_benchmark.cc)
target_link_libraries(runtime_benchmark PRIVATE coppice_ops benchmark::benchmark_main)

coppice_program(forest_methods benchmarks/forest_methods.cc)
target_link_libraries(forest_methods PRIVATE coppice_tools)

add_library(cpp_host MODULE python/cpp_host.cc)
coppice_target(cpp_host)
target_link_libraries(cpp_host PRIVATE coppice::coppice)

# Another project builds these; here they give the linter its flags.
add_library(manual_op OBJECT package/manual_op.cc)
coppice_target(manual_op)
target_link_libraries(manual_op PRIVATE coppice::coppice)
coppice_program(one_family package/one_family.cc)
target_link_libraries(one_family PRIVATE coppice::coppice)

add_dependencies(tests coppice_codegen coppice_command coppice_server runtime_benchmark)

add_library(fuzz_targets OBJECT fuzz/targets.cc fuzz/op_target.cc fuzz/request_target.cc)
coppice_target(fuzz_targets)
coppice_compile_by_folder(fuzz_targets)
target_compile_options(fuzz_targets PRIVATE -O0)
target_compile_definitions(fuzz_targets PRIVATE COPPICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_targets PUBLIC coppice_serving PRIVATE coppice_schema)
target_link_libraries(fuzz_test PRIVATE fuzz_targets)

# It links only with the preset `fuzz`.
coppice_program(fuzzer fuzz/libfuzzer.cc)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
