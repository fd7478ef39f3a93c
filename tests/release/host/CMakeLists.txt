# Hosts that are built with the system's compiler and libraries, against the unpacked archive.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)

find_package(coppice 0.1 REQUIRED)
find_package(TBB REQUIRED)

add_executable(score ../../../examples/score.cc)
target_link_libraries(score PRIVATE coppice::coppice)
add_executable(crowded crowded.cc)
target_link_libraries(crowded PRIVATE re2 TBB::tbb coppice::coppice)
