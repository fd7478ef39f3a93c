#include "tools/review/state.h"

#include <cmath>

#include "coppice/graph.h"
#include "ops/transform/analyzers/state.h"

namespace coppice::review {
namespace {

using transform::RequireIntact;

constexpr const char* kKindKey = "review_state";

Tensor ListOf(const Node& node, DType dtype) {
  RequireIntact(node.attrs.contains("value"));
  Tensor list = node.attrs.at("value").as<Tensor>().Owning();
  RequireIntact(list.dtype() == dtype);
  return list;
}

}  // namespace

std::string StateWriter::Finish(std::string_view kind) const {
  Graph state;
  state.metadata.emplace(kKindKey, kind);
  state.nodes.push_back({"numbers", "Const", {}, {{"value", Tensor::Of(numbers_)}}});
  state.nodes.push_back({"texts", "Const", {}, {{"value", Tensor::Of(texts_)}}});
  return SaveBytes(state);
}

StateReader::StateReader(std::string_view bytes) {
  const Graph state = At("the saved state", [&] { return LoadBytes(bytes); });
  const auto kind = state.metadata.find(kKindKey);
  Require(kind != state.metadata.end(), "this is not the state of an evaluation or a summary");
  RequireIntact(state.nodes.size() == 2);
  kind_ = kind->second;
  numbers_ = ListOf(state.nodes[0], DType::kFloat64);
  texts_ = ListOf(state.nodes[1], DType::kString);
}

void StateReader::RequireKind(std::string_view wanted) const {
  Require(kind_ == wanted, "expected a state of the kind {}, got {}", Quote(wanted), Quote(kind_));
}

double StateReader::Number() {
  RequireIntact(next_number_ < numbers_.size());
  return numbers_.values<double>()[next_number_++];
}

double StateReader::Weight() {
  const double weight = Number();
  RequireIntact(weight >= 0 && weight < 1e50);
  return weight;
}

int64_t StateReader::Count(int64_t most) {
  const double count = Number();
  RequireIntact(count >= 0 && count <= static_cast<double>(most) && count == std::floor(count));
  return static_cast<int64_t>(count);
}

std::string StateReader::Text() {
  RequireIntact(next_text_ < texts_.size());
  return std::string(texts_.values<std::string_view>()[next_text_++]);
}

void StateReader::RequireEnd() const {
  RequireIntact(next_number_ == numbers_.size() && next_text_ == texts_.size());
}

void AddCount(int64_t& count, int64_t more) {
  count += more;
  RequireIntact(count <= int64_t{1} << 53);
}

}  // namespace coppice::review
