#include <algorithm>

#include "coppice/graph.h"
#include "runtime/fail.h"
#include "runtime/file/file_format.h"
#include "runtime/file/files.h"
#include "runtime/graph/graph_tools.h"
#include "runtime/values/memory.h"

namespace coppice {
namespace {

const schema::Graph& Verify(std::string_view file) {
  Require(file.size() >= 8 && schema::GraphBufferHasIdentifier(file.data()),
          "this is not a Coppice graph file");
  flatbuffers::Verifier::Options options;
  // A table takes at least 8 bytes with the offset to it, unless it is reached more than once.
  options.max_tables = static_cast<flatbuffers::uoffset_t>(file.size() / 8);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(file.data()), file.size(),
                                 options);
  Require(schema::VerifyGraphBuffer(verifier), "the graph file is truncated or damaged");
  const schema::Graph& graph = *schema::GetGraph(file.data());
  Require(graph.checksum()->xxh3() == ComputeChecksum(file),
          "the graph file is truncated or damaged: its checksum does not match");
  Require(graph.format_version() != 0, "the graph file has no format version");
  if (graph.format_version() > kFormatVersion) {
    Fail(ErrorCode::kUnsupported,
         "the graph file has format version {}, and this release reads up to {}: upgrade Coppice",
         graph.format_version(), kFormatVersion);
  }
  return graph;
}

template <typename Enum, typename Stored>
Enum ReadEnum(Stored stored, Enum last) {
  const auto number = static_cast<int64_t>(stored);
  Require(0 <= number && number <= static_cast<int64_t>(last), "{} is not a known type or kind",
          number);
  return static_cast<Enum>(number);
}

class Reader {
 public:
  explicit Reader(SharedBytes file) : file_(std::move(file)), allowance_(4 * file_.size) {}

  Graph Finish() {
    const schema::Graph& stored = Verify(file_.view());
    Graph graph;
    graph.nodes = List(stored.nodes());
    graph.signatures = List(stored.signatures());
    graph.functions = List(stored.functions());
    graph.initializer = List(stored.initializer());
    for (auto& entry : List(stored.metadata())) graph.metadata.insert(std::move(entry));
    return graph;
  }

 private:
  // Offsets can share their target, so a small file could otherwise unfold into a huge graph.
  void Spend(size_t stored_bytes) {
    Require(stored_bytes <= allowance_, "the graph file repeats its contents too often");
    allowance_ -= stored_bytes;
  }

  // The verifier checks only that a vector's length is aligned.
  template <typename T>
  void CheckAligned(const flatbuffers::Vector<T>& list) const {
    Require(list.size() == 0 || reinterpret_cast<uintptr_t>(list.Data()) % alignof(T) == 0,
            "the graph file has a misaligned list");
  }

  template <typename Number>
    requires std::is_arithmetic_v<Number>
  static Number Read(Number number) {
    return number;
  }

  static Output Read(const schema::Output* stored) { return {stored->node(), stored->index()}; }

  std::string Read(const flatbuffers::String* stored) {
    Spend(stored->size());
    return stored->str();
  }

  Shape Read(const schema::Shape* stored) {
    if (stored->sizes() == nullptr) return Shape::Unknown();
    const Shape shape(List(stored->sizes()));
    for (const int64_t size : shape) Require(size >= Shape::kUnknown, "{} is not a shape", shape);
    return shape;
  }

  Tensor ReadStrings(const schema::Tensor& stored, const Shape& shape) {
    struct Strings {
      std::shared_ptr<const std::byte> file;
      std::vector<std::string_view> views;
    };
    const auto strings = std::make_shared<Strings>(Strings{file_.data, {}});
    const std::string_view text(reinterpret_cast<const char*>(stored.data()->data()),
                                stored.data()->size());
    uint32_t start = 0;
    const flatbuffers::Vector<uint32_t>* ends = stored.ends();
    const flatbuffers::uoffset_t count = ends == nullptr ? 0 : ends->size();
    Spend(count * sizeof(uint32_t));
    strings->views.reserve(count);
    for (flatbuffers::uoffset_t i = 0; i < count; ++i) {
      const uint32_t end = ends->Get(i);
      Require(start <= end && end <= text.size(), "a string lies outside its constant");
      strings->views.push_back(text.substr(start, end - start));
      start = end;
    }
    Require(std::ssize(strings->views) == shape.elements(), "{} strings do not fit the shape {}",
            strings->views.size(), shape);
    return Tensor::Borrow(DType::kString, shape, strings->views.data(), strings);
  }

  Tensor Read(const schema::Tensor* stored) {
    Require(stored != nullptr && stored->dtype() != schema::DType::None, "a constant is missing");
    const DType dtype = ReadEnum(stored->dtype(), DType::kString);
    const Shape shape = Read(stored->shape());
    const std::span bytes(stored->data()->data(), stored->data()->size());
    Spend(bytes.size());
    if (dtype == DType::kString) return ReadStrings(*stored, shape);
    Require(bytes.size() == CheckedBytes(shape.elements(), SizeOf(dtype)),
            "{} bytes do not fit a constant of {} {}", bytes.size(), dtype, shape);
    if (bytes.empty()) return {dtype, shape};
    Require(reinterpret_cast<uintptr_t>(bytes.data()) % SizeOf(dtype) == 0,
            "a constant is misaligned");
    Require(dtype != DType::kBool || std::ranges::max(bytes) <= 1, "a bool is neither 0 nor 1");
    return Tensor::Borrow(dtype, shape, bytes.data(), file_.data);
  }

  template <typename T>
  static T Only(const std::vector<T>& list) {
    Require(list.size() == 1, "an attribute has {} values in place of one", list.size());
    return list[0];
  }

  std::vector<DType> Types(const schema::Attribute& stored) {
    std::vector<DType> types;
    for (const int64_t number : List(stored.ints())) {
      Require(number != 0, "an attribute has no type");
      types.push_back(ReadEnum(number, DType::kVariant));
    }
    return types;
  }

  std::vector<FunctionName> Functions(const schema::Attribute& stored) {
    std::vector<FunctionName> functions;
    for (std::string& name : List(stored.strings())) functions.push_back({std::move(name)});
    return functions;
  }

  Attribute ReadValue(const schema::Attribute& stored) {
    using enum Attribute::Kind;
    // clang-format off
    switch (ReadEnum(stored.kind(), kFunctions)) {
      case kBool: return Only(List(stored.ints())) != 0;
      case kInt: return Only(List(stored.ints()));
      case kFloat: return Only(List(stored.floats()));
      case kString: return Only(List(stored.strings()));
      case kType: return Only(Types(stored));
      case kShape: return Only(List(stored.shapes()));
      case kTensor: return Read(stored.tensor());
      case kFunction: return Only(Functions(stored));
      case kInts: return List(stored.ints());
      case kFloats: return List(stored.floats());
      case kStrings: return List(stored.strings());
      case kTypes: return Types(stored);
      case kShapes: return List(stored.shapes());
      case kFunctions: break;
    }
    // clang-format on
    return Functions(stored);
  }

  std::pair<std::string, Attribute> Read(const schema::Attribute* stored) {
    return {Read(stored->name()), ReadValue(*stored)};
  }

  Node Read(const schema::Node* stored) {
    Node node{Read(stored->name()),
              Read(stored->op()),
              List(stored->inputs()),
              {},
              List(stored->control_inputs())};
    try {
      for (auto& attribute : List(stored->attributes())) node.attrs.insert(std::move(attribute));
    } catch (...) {
      RethrowAt(Describe(node));
    }
    return node;
  }

  SignatureInput Read(const schema::SignatureInput* stored) {
    return {Read(stored->name()),
            Read(stored->tensor()),
            {ReadEnum(stored->dtype(), DType::kString), Read(stored->shape()),
             ReadEnum(stored->layout(), Layout::kRagged)}};
  }

  SignatureOutput Read(const schema::SignatureOutput* stored) {
    return {Read(stored->name()), Read(stored->tensor())};
  }

  Signature Read(const schema::Signature* stored) {
    return {Read(stored->name()), List(stored->inputs()), List(stored->outputs()),
            stored->variant_of() == nullptr ? "" : Read(stored->variant_of())};
  }

  Function Read(const schema::Function* stored) {
    return {Read(stored->name()), List(stored->nodes()), List(stored->results()),
            List(stored->effects())};
  }

  std::pair<std::string, std::string> Read(const schema::Metadata* stored) {
    return {Read(stored->key()), Read(stored->value())};
  }

  template <typename T>
  auto List(const flatbuffers::Vector<T>* stored) -> std::vector<decltype(Read(stored->Get(0)))> {
    std::vector<decltype(Read(stored->Get(0)))> list;
    if (stored == nullptr) return list;
    if constexpr (std::is_arithmetic_v<T>) CheckAligned(*stored);
    Spend(stored->size() * sizeof(uint32_t));
    list.reserve(stored->size());
    for (flatbuffers::uoffset_t i = 0; i < stored->size(); ++i)
      list.push_back(Read(stored->Get(i)));
    return list;
  }

  SharedBytes file_;
  size_t allowance_;
};

int64_t LargestFile(const Limits& limits) {
  return std::min(limits.max_file_bytes, Limits().max_file_bytes);
}

Graph Parse(SharedBytes file, const Limits& limits) {
  Graph graph = Reader(std::move(file)).Finish();
  CheckStructure(graph, limits);
  return graph;
}

}  // namespace

Graph Load(const std::string& path, const Limits& limits) {
  const SharedBytes file = ReadFile(path, LargestFile(limits));
  return At(path, [&] { return Parse(file, limits); });
}

Graph LoadBytes(std::string_view bytes, const Limits& limits) {
  if (std::cmp_greater(bytes.size(), LargestFile(limits))) {
    FailLimit(fmt::format("a graph of {} bytes", bytes.size()), "max_file_bytes",
              LargestFile(limits));
  }
  const std::shared_ptr<std::byte> copy = AllocateShared(bytes.size());
  bytes.copy(reinterpret_cast<char*>(copy.get()), bytes.size());
  return At("loading a graph", [&] { return Parse({copy, bytes.size()}, limits); });
}

}  // namespace coppice
