# The examples use only what an installed Coppice has.
enable_language(C)

function(coppice_example name library)
  coppice_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  add_dependencies(tests ${name})
endfunction()

coppice_example(score coppice::coppice score.cc)
coppice_example(score_c coppice::c score.c)
coppice_example(score_stream coppice::c score_stream.c)
coppice_example(pipeline coppice::coppice pipeline.cc)
coppice_example(boosting_round coppice::coppice boosting_round.cc)
coppice_example(service coppice::coppice service/main.cc service/model_file.cc)

add_test(NAME boosting_round COMMAND boosting_round)
