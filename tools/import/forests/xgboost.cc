#include "runtime/fail.h"
#include "tools/import/forests/forests.h"
namespace coppice {
Graph ImportXgboost(std::string_view, bool, const ImportOptions&) {
  Fail(ErrorCode::kUnsupported, "XGBoost models cannot be read yet");
}
Graph ImportLightgbm(std::string_view, const ImportOptions&) {
  Fail(ErrorCode::kUnsupported, "LightGBM models cannot be read yet");
}
}  // namespace coppice
