#include <cstring>

#include "coppice/graph.h"
#include "runtime/fail.h"
#include "runtime/file/file_format.h"
#include "runtime/file/files.h"
#include "runtime/graph/graph_tools.h"

namespace coppice {
namespace {

template <typename T>
using Offset = flatbuffers::Offset<T>;
template <typename T>
using VectorOffset = Offset<flatbuffers::Vector<T>>;

// Each child is written in a statement of its own: the order in which a call's arguments are
// evaluated depends on the compiler, and the bytes must not.
class Writer {
 public:
  std::string Finish(const Graph& graph) {
    const auto nodes = Tables(graph.nodes);
    const auto signatures = Tables(graph.signatures);
    const auto functions = Tables(graph.functions);
    const auto initializer = Numbers(graph.initializer);
    const auto metadata = Tables(graph.metadata);
    const schema::Checksum blank;
    schema::FinishGraphBuffer(
        out_, schema::CreateGraph(out_, kFormatVersion, &blank, nodes, signatures, functions,
                                  initializer, metadata));
    std::string file(reinterpret_cast<const char*>(out_.GetBufferPointer()), out_.GetSize());
    const uint64_t checksum = ComputeChecksum(file);
    std::memcpy(file.data() + ChecksumOffset(file), &checksum, sizeof(checksum));
    return file;
  }

 private:
  // FlatBuffers asserts when a buffer outgrows its offsets.
  void MakeRoom(size_t bytes) const {
    constexpr size_t kRoomForTables = 1 << 16;
    const int64_t limit = Limits().max_file_bytes;
    if (std::cmp_greater(out_.GetSize() + bytes + kRoomForTables, limit)) {
      FailLimit("the graph's file", "max_file_bytes", limit);
    }
  }

  template <typename T>
  VectorOffset<T> Numbers(const std::vector<T>& list) {
    MakeRoom(list.size() * sizeof(T));
    return list.empty() ? 0 : out_.CreateVector(list);
  }

  VectorOffset<const schema::Output*> Outputs(const std::vector<Output>& list) {
    std::vector<schema::Output> structs;
    structs.reserve(list.size());
    for (const Output output : list) structs.emplace_back(output.node, output.index);
    MakeRoom(list.size() * sizeof(schema::Output));
    return list.empty() ? 0 : out_.CreateVectorOfStructs(structs);
  }

  Offset<flatbuffers::String> Write(const std::string& text) {
    MakeRoom(text.size());
    return out_.CreateString(text);
  }

  Offset<schema::Shape> Write(const Shape& shape) {
    if (!shape.has_rank()) return schema::CreateShape(out_);
    for (const int64_t size : shape) Require(size >= Shape::kUnknown, "{} is not a shape", shape);
    return schema::CreateShape(out_, out_.CreateVector(shape.begin(), shape.rank()));
  }

  Offset<schema::Tensor> Write(const Tensor& tensor) {
    Require(tensor.dtype() != DType::kNone && tensor.dtype() <= DType::kString,
            "a constant of type {} cannot be saved", tensor.dtype());
    std::string_view bytes(reinterpret_cast<const char*>(tensor.data()), tensor.byte_size());
    std::string joined;
    std::vector<uint32_t> ends;
    if (tensor.dtype() == DType::kString) {
      for (const std::string_view text : tensor.values<std::string_view>()) {
        MakeRoom(joined.size() + text.size());
        ends.push_back(static_cast<uint32_t>(joined.append(text).size()));
      }
      bytes = joined;
    }
    MakeRoom(bytes.size());
    out_.ForceVectorAlignment(bytes.size(), 1, kConstantAlignment);
    const auto data =
        out_.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    const auto saved_ends = Numbers(ends);
    return schema::CreateTensor(out_, static_cast<schema::DType>(tensor.dtype()),
                                Write(tensor.shape()), data, saved_ends);
  }

  struct Lists {
    std::vector<int64_t> ints;
    std::vector<double> floats;
    std::vector<std::string> strings;
    std::vector<Shape> shapes;
    const Tensor* tensor = nullptr;

    void Add(bool value) { ints.push_back(value ? 1 : 0); }
    void Add(int64_t value) { ints.push_back(value); }
    void Add(DType value) {
      Require(value != DType::kNone, "an attribute has no type");
      ints.push_back(static_cast<int64_t>(value));
    }
    void Add(double value) { floats.push_back(value); }
    void Add(const std::string& value) { strings.push_back(value); }
    void Add(const FunctionName& value) { strings.push_back(value.name); }
    void Add(const Shape& value) { shapes.push_back(value); }
    void Add(const Tensor& value) { tensor = &value; }
    template <typename T>
    void Add(const std::vector<T>& list) {
      for (const T& value : list) Add(value);
    }
  };

  Offset<schema::Attribute> Write(const Attributes::value_type& attribute) {
    Lists lists;
    std::visit([&](const auto& value) { lists.Add(value); }, attribute.second.variant());
    const auto name = out_.CreateSharedString(attribute.first);
    const auto ints = Numbers(lists.ints);
    const auto floats = Numbers(lists.floats);
    const auto strings = Tables(lists.strings);
    const auto shapes = Tables(lists.shapes);
    const auto tensor = lists.tensor == nullptr ? 0 : Write(*lists.tensor);
    const auto kind = static_cast<schema::AttributeKind>(attribute.second.kind());
    return schema::CreateAttribute(out_, name, kind, ints, floats, strings, shapes, tensor);
  }

  Offset<schema::Node> Write(const Node& node) {
    const auto name = Write(node.name);
    const auto op = out_.CreateSharedString(node.op);
    const auto inputs = Outputs(node.inputs);
    const auto control_inputs = Numbers(node.control_inputs);
    return schema::CreateNode(out_, name, op, inputs, control_inputs, Tables(node.attrs));
  }

  Offset<schema::SignatureInput> Write(const SignatureInput& input) {
    const auto name = Write(input.name);
    const schema::Output tensor(input.tensor.node, input.tensor.index);
    return schema::CreateSignatureInput(
        out_, name, &tensor, static_cast<schema::DType>(input.type.dtype), Write(input.type.shape),
        static_cast<schema::Layout>(input.type.layout));
  }

  Offset<schema::SignatureOutput> Write(const SignatureOutput& output) {
    const schema::Output tensor(output.tensor.node, output.tensor.index);
    return schema::CreateSignatureOutput(out_, Write(output.name), &tensor);
  }

  Offset<schema::Signature> Write(const Signature& signature) {
    const auto name = Write(signature.name);
    const auto inputs = Tables(signature.inputs);
    const auto outputs = Tables(signature.outputs);
    const auto variant_of = signature.variant_of.empty() ? 0 : Write(signature.variant_of);
    return schema::CreateSignature(out_, name, inputs, outputs, variant_of);
  }

  Offset<schema::Function> Write(const Function& function) {
    const auto name = Write(function.name);
    const auto nodes = Tables(function.nodes);
    const auto results = Outputs(function.results);
    return schema::CreateFunction(out_, name, nodes, results, Numbers(function.effects));
  }

  Offset<schema::Metadata> Write(const std::pair<const std::string, std::string>& entry) {
    const auto key = Write(entry.first);
    return schema::CreateMetadata(out_, key, Write(entry.second));
  }

  template <typename List>
  auto Tables(const List& list) -> VectorOffset<decltype(Write(*list.begin()))> {
    std::vector<decltype(Write(*list.begin()))> tables;
    tables.reserve(list.size());
    for (const auto& item : list) tables.push_back(Write(item));
    return Numbers(tables);
  }

  flatbuffers::FlatBufferBuilder out_;
};

}  // namespace

std::string SaveBytes(const Graph& graph) {
  CheckStructure(graph);
  return Writer().Finish(graph);
}

void Save(const Graph& graph, const std::string& path) { WriteFile(path, SaveBytes(graph)); }

std::string Fingerprint(const Graph& graph) {
  const std::string file = SaveBytes(graph);
  return fmt::format("{:016x}", schema::GetGraph(file.data())->checksum()->xxh3());
}

}  // namespace coppice
