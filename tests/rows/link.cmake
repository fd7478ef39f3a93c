# libcsv is the reference for the tokenizer.
find_library(libcsv csv REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(${name} PRIVATE ${libcsv} ZLIB::ZLIB)
