// A host of the C++ library, which test_tables.py loads beside the other three ways in.
#include <coppice/arrow.h>

#include <string>

/// Returns null, or the error's message.
extern "C" [[gnu::visibility("default")]] const char* ScoreStream(const char* graph,
                                                                  ArrowArrayStream* rows,
                                                                  ArrowArrayStream* results) {
  static std::string message;
  try {
    coppice::RunStream(coppice::Session(coppice::Load(graph)), rows, results);
    return nullptr;
  } catch (const std::exception& error) {
    return (message = error.what()).c_str();
  }
}
