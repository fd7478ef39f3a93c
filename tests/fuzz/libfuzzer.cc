// libFuzzer's entry point. COPPICE_FUZZ_TARGET names the target.

#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("COPPICE_FUZZ_TARGET");
  static const coppice::FuzzTarget& target = coppice::FindFuzzTarget(name != nullptr ? name : "");
  target.Try({reinterpret_cast<const char*>(data), size});
  return 0;
}
