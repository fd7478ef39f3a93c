#include "tools/import/tensorflow/assets.h"

#include <algorithm>
#include <array>

#include "ops/common/parse_number.h"
#include "runtime/file/files.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/text.h"
#include "tools/import/weights.h"

namespace coppice {
namespace {

constexpr int64_t kWholeLine = -2;
constexpr int64_t kLineNumber = -1;

template <typename T>
T AttrOr(const Node& node, std::string_view name, const T& otherwise) {
  const auto found = node.attrs.find(name);
  return found == node.attrs.end() ? otherwise : found->second.as<T>();
}

std::string Field(std::string_view line, int64_t line_number, int64_t index,
                  std::string_view delimiter) {
  if (index == kWholeLine) return std::string(line);
  if (index == kLineNumber) return std::to_string(line_number);
  for (int64_t skipped = 0; skipped < index; ++skipped) {
    const size_t end = line.find(delimiter);
    Require(end != std::string_view::npos, "it has no column {}", index);
    line.remove_prefix(end + delimiter.size());
  }
  return std::string(line.substr(0, line.find(delimiter)));
}

void StoreField(std::string_view field, int64_t offset, Tensor& column, int64_t position) {
  Dispatch(Floats::And<int32_t, int64_t, std::string_view>(), column.dtype(), [&]<typename T>() {
    T& value = column.mutable_values<T>()[position];
    if constexpr (std::is_same_v<T, std::string_view>) {
      value = field;
    } else if constexpr (std::is_same_v<T, int32_t>) {
      // Beside line numbers, TensorFlow adds the offset to numbers of this type alone.
      value = static_cast<T>(ParseNumber<T>(field) + offset);
    } else {
      value = ParseNumber<T>(field);
    }
  });
}

void RefuseUnknownAttributes(const Node& initializer) {
  constexpr std::array<std::string_view, 5> kKnown = {"key_index", "value_index", "vocab_size",
                                                      "delimiter", "offset"};
  for (const auto& [name, value] : initializer.attrs) {
    if (std::ranges::count(kKnown, name) == 0)
      Fail(ErrorCode::kUnsupported, "{} has the attribute {}", Describe(initializer), Quote(name));
  }
}

Tensor Column(const std::vector<std::string_view>& lines, const Node& initializer,
              std::string_view index_attr, DType dtype) {
  const auto index = AttrOr(initializer, index_attr, kWholeLine);
  const auto delimiter = AttrOr<std::string>(initializer, "delimiter", "\t");
  const auto offset = AttrOr<int64_t>(initializer, "offset", 0);
  Require(delimiter.size() == 1 && std::in_range<int32_t>(offset),
          "the delimiter or the offset is wrong");
  std::vector<std::string> fields(lines.size());
  Tensor column(dtype, {std::ssize(lines)});
  for (int64_t i = 0; i < column.size(); ++i) {
    try {
      Require(!lines[i].empty(), "it is empty");
      fields[i] = Field(lines[i], i + offset, index, delimiter);
      StoreField(fields[i], offset, column, i);
    } catch (...) {
      RethrowAt(fmt::format("line {}", i + 1));
    }
  }
  return column.Copy();
}

}  // namespace

TableContents ReadTableAsset(const std::string& folder, const std::string& asset,
                             const Node& initializer, const Node& table) {
  return At("the asset " + Quote(asset), [&] {
    RefuseUnknownAttributes(initializer);
    const SharedBytes file =
        ReadFile(PathWithinModel(folder, "assets/" + asset), Limits().max_file_bytes);
    std::vector<std::string_view> lines = SplitLines(file.view());
    if (const auto size = AttrOr<int64_t>(initializer, "vocab_size", -1); size >= 0) {
      Require(size <= std::ssize(lines), "expected {} lines, got {}", size, lines.size());
      lines.resize(size);
    }
    return TableContents{
        Column(lines, initializer, "key_index", AttrOr(table, "key_dtype", DType::kString)),
        Column(lines, initializer, "value_index", AttrOr(table, "value_dtype", DType::kInt64))};
  });
}

}  // namespace coppice
