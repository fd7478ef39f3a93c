// The numbers of fields are those of onnx.proto.

#include "tools/import/onnx/model.h"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "runtime/fail.h"
#include "tools/import/onnx/wire.h"

namespace coppice::onnx {
namespace {

/// That of ONNX 1.22.
constexpr int64_t kNewestIrVersion = 13;

std::string_view DomainOf(std::string_view name) { return name == "ai.onnx" ? "" : name; }

// clang-format off
void ParseAttribute(std::string_view message, OnnxNode& node) {
  std::string_view name;
  OnnxAttribute attribute;
  for (WireFields field(message); field.Next();) {
    switch (field.number()) {
      case 1: name = field.Bytes(); break;
      case 2: case 7: field.AppendTo(attribute.floats); break;
      case 3: case 8: field.AppendTo(attribute.ints); break;
      case 4: case 9: attribute.strings.push_back(field.Bytes()); break;
      case 5: case 22: attribute.tensor = field.Bytes(); break;
      case 20: attribute.kind = field.Integer(); break;
      default: break;
    }
  }
  if (!node.attributes.emplace(name, std::move(attribute)).second)
    Fail("a node has the attribute {} twice", Quote(name));
}

OnnxNode ParseNode(std::string_view message) {
  OnnxNode node;
  for (WireFields field(message); field.Next();) {
    switch (field.number()) {
      case 1: node.inputs.push_back(field.Bytes()); break;
      case 2: node.outputs.push_back(field.Bytes()); break;
      case 3: node.name = field.Bytes(); break;
      case 4: node.op = field.Bytes(); break;
      case 5: ParseAttribute(field.Bytes(), node); break;
      case 7: node.domain = DomainOf(field.Bytes()); break;
      default: break;
    }
  }
  Require(!node.op.empty(), "a node has no op");
  return node;
}
// clang-format on

/// A dimension has a size, or a name such as "batch", or neither.
Shape ParseShape(std::string_view message) {
  Shape shape;
  for (WireFields dimension(message); dimension.Next();) {
    if (dimension.number() != 1) continue;
    int64_t size = Shape::kUnknown;
    for (WireFields field(dimension.Bytes()); field.Next();) {
      if (field.number() == 1) size = field.Integer();
    }
    // Some exporters write 0 for a size that they do not know.
    shape.push_back(size > 0 ? size : Shape::kUnknown);
  }
  return shape;
}

void ParseType(std::string_view message, OnnxValue& value) {
  for (WireFields kind(message); kind.Next();) {
    if (kind.number() != 1) continue;
    for (WireFields field(kind.Bytes()); field.Next();) {
      if (field.number() == 1) value.element_type = field.Integer();
      if (field.number() == 2) value.shape = ParseShape(field.Bytes());
    }
  }
}

OnnxValue ParseValue(std::string_view message) {
  OnnxValue value;
  for (WireFields field(message); field.Next();) {
    if (field.number() == 1) value.name = field.Bytes();
    if (field.number() == 2) ParseType(field.Bytes(), value);
  }
  return value;
}

void ParseOpset(std::string_view message, OnnxModel& model) {
  std::string_view domain;
  int64_t version = 0;
  for (WireFields field(message); field.Next();) {
    if (field.number() == 1) domain = DomainOf(field.Bytes());
    if (field.number() == 2) version = field.Integer();
  }
  model.opsets[domain] = version;
}

// clang-format off
void ParseGraph(std::string_view message, OnnxModel& model) {
  for (WireFields field(message); field.Next();) {
    switch (field.number()) {
      case 1: model.nodes.push_back(ParseNode(field.Bytes())); break;
      case 5: model.initializers.push_back(field.Bytes()); break;
      case 11: model.inputs.push_back(ParseValue(field.Bytes())); break;
      case 12: model.outputs.push_back(ParseValue(field.Bytes())); break;
      case 15: model.sparse_initializers.push_back(field.Bytes()); break;
      default: break;
    }
  }
}

int64_t ParseFile(std::string_view bytes, OnnxModel& model) {
  int64_t ir_version = 0;
  for (WireFields field(bytes); field.Next();) {
    switch (field.number()) {
      case 1: ir_version = field.Integer(); break;
      case 2: model.producer = field.Bytes(); break;
      case 3: model.producer_version = field.Bytes(); break;
      case 7: ParseGraph(field.Bytes(), model); break;
      case 8: ParseOpset(field.Bytes(), model); break;
      case 14: model.metadata.insert(ParseEntry(field.Bytes())); break;
      default: break;
    }
  }
  return ir_version;
}
// clang-format on

}  // namespace

OnnxModel ParseModel(std::string_view bytes) {
  OnnxModel model;
  const int64_t ir_version = At("it is damaged, or is not an ONNX model", [&] {
    const int64_t version = ParseFile(bytes, model);
    Require(!model.outputs.empty(), "it has no graph with outputs");
    Require(!model.opsets.empty(), "it names no opset");
    return version;
  });
  if (ir_version > kNewestIrVersion) {
    Fail(ErrorCode::kUnsupported,
         "its ir_version is {}, and Coppice knows the format only up to {}", ir_version,
         kNewestIrVersion);
  }
  return model;
}

std::pair<std::string_view, std::string_view> ParseEntry(std::string_view message) {
  std::pair<std::string_view, std::string_view> entry;
  for (WireFields field(message); field.Next();) {
    if (field.number() == 1) entry.first = field.Bytes();
    if (field.number() == 2) entry.second = field.Bytes();
  }
  return entry;
}

// The format asks for such an order, but ONNX Runtime does not, and so not every exporter keeps it.
std::vector<const OnnxNode*> InRunningOrder(const std::vector<OnnxNode>& nodes) {
  std::unordered_map<std::string_view, size_t> makers;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string_view name : nodes[i].outputs) makers.emplace(name, i);
  }
  makers.erase("");
  std::vector<std::vector<size_t>> readers(nodes.size());
  std::vector<size_t> awaited(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string_view name : nodes[i].inputs) {
      const auto maker = makers.find(name);
      if (maker == makers.end()) continue;
      readers[maker->second].push_back(i);
      ++awaited[i];
    }
    if (awaited[i] == 0) ready.push(i);
  }
  std::vector<const OnnxNode*> order;
  while (!ready.empty()) {
    const size_t next = ready.top();
    ready.pop();
    order.push_back(&nodes[next]);
    for (const size_t reader : readers[next]) {
      if (--awaited[reader] == 0) ready.push(reader);
    }
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (awaited[i] > 0) Fail("the node {} waits for a cycle of nodes", Quote(nodes[i].Label()));
  }
  return order;
}

}  // namespace coppice::onnx
