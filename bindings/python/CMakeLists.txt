find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
# Earlier versions build against NumPy 2, and then return wrong arrays.
find_package(pybind11 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
pybind11_add_module(_core NO_EXTRAS ${sources})
coppice_target(_core)
coppice_compile_by_folder(_core)
target_compile_options(_core PRIVATE -Os)
target_link_libraries(_core PRIVATE coppice_tools)
target_link_options(_core PRIVATE LINKER:--exclude-libs=ALL)
install(TARGETS _core DESTINATION coppice)

install(TARGETS coppice_command coppice_server DESTINATION coppice/bin)
install(PROGRAMS command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME coppice)
