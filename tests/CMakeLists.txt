find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cc)
add_library(coppice_test_support OBJECT ${sources})
coppice_target(coppice_test_support)
target_link_libraries(coppice_test_support PUBLIC coppice_tools GTest::gmock rapidcheck hwy::hwy)
target_compile_definitions(coppice_test_support PRIVATE COPPICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_custom_target(tests)

# Each folder of tests is one program: ops/math gives ops_math_test.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
foreach(file IN LISTS files)
  get_filename_component(folder ${file} DIRECTORY)
  string(REPLACE "/" "_" name ${folder}_test)
  if(NOT TARGET ${name})
    coppice_program(${name})
    target_link_libraries(${name} PRIVATE coppice_test_support GTest::gtest_main)
    # The code under test is optimized; optimizing the tests would only lengthen the build.
    target_compile_options(${name} PRIVATE -O0)
    include(${CMAKE_CURRENT_SOURCE_DIR}/${folder}/link.cmake OPTIONAL)
    add_dependencies(tests ${name})
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
  target_sources(${name} PRIVATE ${file})
endforeach()
target_compile_options(coppice_test_support PRIVATE -O0)
