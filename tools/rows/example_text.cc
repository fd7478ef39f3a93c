#include "tools/rows/example_text.h"

#include "ops/parsing/example_wire.h"

namespace coppice {
namespace {

template <typename T>
std::string OnlyValueOf(std::string_view feature, std::string_view key) {
  T value{};
  const size_t count =
      example_wire::ReadList(example_wire::ListOf(feature, kDTypeOf<T>), std::span(&value, 1));
  if (count > 1) Fail("the feature {} has {} values, and not one", Quote(key), count);
  return count == 0 ? "" : fmt::format("{}", value);
}

}  // namespace

std::optional<std::string> FeatureAsText(std::string_view example, std::string_view key) try {
  std::optional<std::string_view> found;
  example_wire::ForEachFeature(example, [&](std::string_view name, std::string_view feature) {
    if (name == key) found = feature;
  });
  if (!found) return std::nullopt;
  protozero::pbf_reader list = example_wire::ReaderOf(*found);
  if (!list.next()) return "";
  return list.tag() == 1   ? OnlyValueOf<std::string_view>(*found, key)
         : list.tag() == 2 ? OnlyValueOf<float>(*found, key)
                           : OnlyValueOf<int64_t>(*found, key);
} catch (const protozero::exception&) {
  Fail("it is not a tf.Example, so it has no feature {}", Quote(key));
}

}  // namespace coppice
