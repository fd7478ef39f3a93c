# The generated header insists on the exact FlatBuffers version, so it is made by the build.
set(header ${PROJECT_BINARY_DIR}/generated/schema/graph_generated.h)
add_custom_command(
  OUTPUT ${header}
  COMMAND flatbuffers::flatc --cpp --scoped-enums -o ${PROJECT_BINARY_DIR}/generated/schema
          ${CMAKE_CURRENT_SOURCE_DIR}/graph.fbs
  DEPENDS graph.fbs)

add_library(coppice_schema INTERFACE ${header})
target_include_directories(coppice_schema SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
