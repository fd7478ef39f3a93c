# Gives coppice::coppice and coppice::c, which are shared libraries and need no other package.
# The component `static` adds coppice::static, which needs those that Coppice is built on.

include(${CMAKE_CURRENT_LIST_DIR}/shared.cmake)

if("static" IN_LIST coppice_FIND_COMPONENTS)
  if(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/static.cmake)
    set(coppice_FOUND FALSE)
    set(coppice_NOT_FOUND_MESSAGE "coppice::static comes only with a build from source")
    return()
  endif()
  include(CMakeFindDependencyMacro)
  find_dependency(fmt)
  find_dependency(TBB)
  find_dependency(Threads)
  find_dependency(PkgConfig)
  pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
  pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
  include(${CMAKE_CURRENT_LIST_DIR}/static.cmake)
endif()
