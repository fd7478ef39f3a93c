#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace coppice {

/// The one value that a serialized tf.Example has for a feature, as text. It is empty if the
/// feature has no value, and nothing if the Example has no such feature.
std::optional<std::string> FeatureAsText(std::string_view example, std::string_view key);

}  // namespace coppice
