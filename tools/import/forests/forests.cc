#include "tools/import/forests/forests.h"

#include <cmath>

#include "runtime/fail.h"
#include "tools/text/model_number.h"

namespace coppice {

Tensor NumberLabels(std::span<const std::string> texts) {
  std::vector<double> numbers;
  for (const std::string& text : texts) {
    numbers.push_back(ParseModelNumber<double>(text));
    const bool is_integer = text.find_first_not_of("-0123456789") == std::string::npos;
    if (is_integer && std::abs(numbers.back()) >= 0x1p53) return Tensor::Of(texts);
  }
  return Tensor::Of(numbers);
}

int64_t RoundsToUse(int64_t rounds, int64_t preferred, const ImportOptions& options) {
  if (options.trees) {
    Require(*options.trees <= rounds, "--trees is {}, but the model has {} rounds", *options.trees,
            rounds);
    return *options.trees == 0 ? rounds : *options.trees;
  }
  if (preferred <= 0 || preferred >= rounds) return rounds;
  options.note(
      fmt::format("the model stopped early: using its first {} of {} rounds, up to best_iteration; "
                  "--trees {} uses all",
                  preferred, rounds, rounds));
  return preferred;
}

}  // namespace coppice
