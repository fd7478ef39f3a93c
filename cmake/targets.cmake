# How every target of the project is compiled.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(COPPICE_CCACHE ccache)
if(PROJECT_IS_TOP_LEVEL AND COPPICE_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${COPPICE_CCACHE})
endif()

function(coppice_target name)
  target_compile_features(${name} PUBLIC cxx_std_20)
  set_target_properties(${name} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON
    COMPILE_WARNING_AS_ERROR ${COPPICE_WARNINGS_AS_ERRORS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Without fused multiply-adds, every instruction set rounds alike.
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -Wimplicit-fallthrough -ffp-contract=off -fno-math-errno -fno-trapping-math
    -fno-semantic-interposition -ffunction-sections -fdata-sections)
  target_link_options(${name} PRIVATE LINKER:--gc-sections LINKER:--as-needed)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ 12 gives the first two for correct uses of std::string and std::optional.
    target_compile_options(${name} PRIVATE -Wno-restrict -Wno-maybe-uninitialized -Wno-psabi)
    # From 13, g++ takes a reference that a function returns for one into its temporary arguments.
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      target_compile_options(${name} PRIVATE -Wno-dangling-reference)
    endif()
    # Collecting its garbage less often saves g++ a twentieth of its time.
    target_compile_options(${name} PRIVATE --param=ggc-min-heapsize=700000)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    # As on x86-64, so that text compares and hashes alike on both.
    target_compile_options(${name} PRIVATE -fsigned-char)
  endif()
  if(COPPICE_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=${COPPICE_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=${COPPICE_SANITIZE})
  endif()
endfunction()

set(coppice_with_subfolders runtime/table runtime ops/transform tools/rows/csv tools/rows)

# Compiles the files of each folder as one, which halves the time of a build and of the linter.
# The folders of `coppice_with_subfolders` take in theirs, the first that fits.
# A file with flags of its own is left alone, and so is one that Highway has include itself.
function(coppice_compile_by_folder name)
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ${COPPICE_COMPILE_BY_FOLDER} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${name} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  list(FILTER sources EXCLUDE REGEX "\\.pb\\.cc$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    file(STRINGS ${source} includes_itself REGEX "<hwy/foreach_target.h>")
    if(NOT includes_itself)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      foreach(parent IN LISTS coppice_with_subfolders)
        if(folder MATCHES "^${parent}(/|$)")
          set(folder ${parent})
          break()
        endif()
      endforeach()
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

function(coppice_library name)
  add_library(${name} STATIC ${ARGN})
  coppice_target(${name})
  coppice_compile_by_folder(${name})
endfunction()

function(coppice_program name)
  add_executable(${name} ${ARGN})
  coppice_target(${name})
  coppice_compile_by_folder(${name})
endfunction()

# Has a program look in lib/coppice, built or installed, for the module of tools/arrow.
function(coppice_finds_modules name)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
             OUTPUT_VARIABLE installed)
  # A path that is rewritten on installing is padded with empty entries, which mean the current folder.
  set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH
               $ORIGIN/${installed}/coppice $ORIGIN/../lib/coppice)
endfunction()

# Makes a shared library export the symbols that a version script names, and nothing else.
function(coppice_export_only name script)
  set_target_properties(${name} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${script})
  target_link_options(${name} PRIVATE LINKER:--version-script=${script})
  if(NOT COPPICE_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined $<$<CONFIG:Release>:-s>)
  endif()
endfunction()
