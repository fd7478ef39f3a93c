#include "ops/sparse/moves.h"

#include <algorithm>

#include "runtime/values/dispatch.h"

namespace coppice {

void FillWithPattern(const Tensor& pattern, Tensor& to) {
  if (pattern.size() == 1) {
    return DispatchBySize(to.dtype(), [&]<typename T>() {
      std::fill_n(MutableElementsAs<T>(to), to.size(), T(*ElementsAs<T>(pattern)));
    });
  }
  for (size_t at = 0; at < to.byte_size(); at += pattern.byte_size())
    std::copy_n(pattern.data(), pattern.byte_size(), to.mutable_data() + at);
}

void GatherElements(const Tensor& from, std::span<const int64_t> sources, Tensor& to) {
  DispatchBySize(to.dtype(), [&]<typename T>() {
    const T* in = ElementsAs<T>(from);
    T* out = MutableElementsAs<T>(to);
    for (const int64_t source : sources) *out++ = in[source];
  });
}

void ScatterElements(const Tensor& from, std::span<const int64_t> targets, Tensor& to) {
  const int step = from.rank() == 0 ? 0 : 1;
  DispatchBySize(to.dtype(), [&]<typename T>() {
    const T* in = ElementsAs<T>(from);
    T* out = MutableElementsAs<T>(to);
    for (const int64_t target : targets) {
      out[target] = *in;
      in += step;
    }
  });
}

}  // namespace coppice
