// Builds a node from an op's declaration alone, so a new op is covered without work.

#include <array>
#include <cmath>
#include <limits>

#include "runtime/graph/graph_tools.h"
#include "runtime/graph/op_def.h"
#include "runtime/values/dispatch.h"
#include "tests/fuzz/targets.h"

namespace coppice {
namespace {

/// Turns bytes into choices. Small bytes give ordinary values, and no bytes give zeros.
class Chooser {
 public:
  explicit Chooser(std::string_view bytes) : bytes_(bytes) {}

  size_t Below(size_t count) {
    if (bytes_.empty()) return 0;
    const auto byte = static_cast<uint8_t>(bytes_[0]);
    bytes_.remove_prefix(1);
    return byte % count;
  }
  template <typename List>
  auto Among(const List& list) {
    return list[Below(list.size())];
  }

  int64_t Int() {
    using Wide = std::numeric_limits<int64_t>;
    constexpr auto kOdd =
        std::to_array<int64_t>({-1, -2, -3, 100, 255, 70'000, INT32_MAX, INT32_MIN,
                                int64_t{1} << 32, int64_t{1} << 62, Wide::max(), Wide::min()});
    const size_t choice = Below(8);
    return choice < 6 ? static_cast<int64_t>(choice % 4) : Among(kOdd);
  }
  double Float() {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    return Among(std::array{0., 1., 0.5, 2., -1., 0.01, -0., 1e-40, 3e9, 1e19, 3e38, -3e38,
                            kInfinity, -kInfinity, std::nan("")});
  }
  std::string String() {
    if (Below(2) == 0)
      return Among(std::array{"", "a", " ", "a b,c", "1", "-2.5", "utf-8", "UTF8_CHAR",
                              "inequality", "equality", "ROW_SPLITS", "VALUE_ROWIDS",
                              "FIRST_DIM_SIZE", "INEQUALITY_DEFAULT_LEFT", "\xff\xc3"});
    const size_t wanted = Below(24);
    const size_t size = std::min(wanted, bytes_.size());
    return std::string(std::exchange(bytes_, bytes_.substr(size)).substr(0, size));
  }
  DType Type(TypeSet allowed) {
    std::vector<DType> types;
    for (int type = 1; type <= static_cast<int>(DType::kString); ++type) {
      if ((allowed & TypeBit(DType(type))) != 0) types.push_back(DType(type));
    }
    return types.empty() ? DType::kFloat32 : Among(types);
  }
  Shape Sizes() {
    Shape shape;
    for (size_t rank = Among(std::array{0, 1, 1, 1, 2, 2, 3, 4}); rank > 0; --rank)
      shape.push_back(Among(std::array{2, 2, 1, 3, 4, 0}));
    // A tensor with no elements can have other sizes of any size.
    return shape.elements() == 0 && Below(4) == 0
               ? shape.WithInserted(static_cast<int>(Below(2)), int64_t{1} << 40)
               : shape;
  }
  Tensor Values(DType dtype) {
    const Shape shape = Sizes();
    return Dispatch(AllTypes(), dtype, [&]<typename T>() {
      const auto count = static_cast<size_t>(shape.elements());
      if constexpr (std::is_same_v<T, std::string_view>) {
        return Tensor::Of(List(count, [&] { return String(); }), shape);
      } else {
        return Tensor::Of(
            List(count,
                 [&] { return IsFloat(dtype) ? static_cast<T>(Float()) : static_cast<T>(Int()); }),
            shape);
      }
    });
  }
  template <typename Make>
  auto List(size_t count, const Make& make) -> std::vector<decltype(make())> {
    std::vector<decltype(make())> list;
    while (list.size() < count) list.push_back(make());
    return list;
  }

  Attribute AttributeOf(const AttrDef& def) {
    using enum Attribute::Kind;
    const auto partial = [&] {
      const Shape shape = Sizes();
      return Below(3) == 2 ? shape.WithInserted(0, Shape::kUnknown) : shape;
    };
    // clang-format off
    switch (def.kind.value_or(Among(std::array{kInt, kFloat, kString}))) {
      case kBool: return Below(2) == 1;
      case kInt: return Int();
      case kFloat: return Float();
      case kString: return def.choices.empty() ? String() : std::string(Among(def.choices));
      case kType: return Type(def.types);
      case kShape: return partial();
      case kTensor: return Values(Type(def.types));
      case kFunction: return FunctionName{"same"};
      case kInts: return List(Below(4), [&] { return Int(); });
      case kFloats: return List(Below(4), [&] { return Float(); });
      case kStrings: return List(Below(4), [&] { return String(); });
      case kTypes: return List(Below(3), [&] { return Type(def.types); });
      case kShapes: return List(Below(3), partial);
      case kFunctions: break;
    }
    // clang-format on
    return std::vector<FunctionName>{{"same"}};
  }

 private:
  std::string_view bytes_;
};

class OpGraph {
 public:
  explicit OpGraph(std::string_view bytes) : choose_(bytes) {
    graph_.functions.push_back({"same", {{"x", "Argument", {}, {{"index", 0}}}}, {{0, 0}}});
    graph_.signatures.push_back({"fuzz"});
  }

  void Run(const OpDef& def) {
    const bool optimize = choose_.Below(2) == 0;
    const int node = AddOp(def, 0);
    const auto& attrs = graph_.nodes[node].attrs;
    const bool has_output = !def.outputs.empty() &&
                            ArgLength(def.outputs[0], attrs).value_or(0) > 0 &&
                            def.outputs[0].dtype <= DType::kString;
    const int result = Add({"", "Const", {}, {{"value", Tensor::Scalar(0)}}, {node}});
    graph_.signatures[0].outputs.push_back({"y", {has_output ? node : result, 0}});
    Exercise(graph_, inputs_, optimize);
  }

 private:
  int Add(Node node) {
    node.name = fmt::format("n{}", graph_.nodes.size());
    graph_.nodes.push_back(std::move(node));
    return static_cast<int>(graph_.nodes.size()) - 1;
  }

  /// A resource comes from any op that makes one, and is then written by any that writes one.
  Output AddHandle(DType dtype, int depth) {
    const auto among_ops = [&](const auto& is_wanted) -> const OpDef& {
      std::vector<const OpDef*> ops = ListOps(AllOps());
      std::erase_if(ops, [&](const OpDef* def) { return !is_wanted(*def); });
      return *choose_.Among(ops);
    };
    if (dtype == DType::kResource && handle_) return *handle_;
    Require(depth < 4, "the lists nest too deep");
    const Output handle{AddOp(among_ops([&](const OpDef& def) {
                                return !def.outputs.empty() && def.outputs[0].dtype == dtype;
                              }),
                              depth + 1)};
    if (dtype != DType::kResource) return handle;
    handle_ = handle;
    is_initializing_ = true;
    for (size_t count = choose_.Below(3); count > 0; --count)
      graph_.initializer.push_back(
          AddOp(among_ops([](const OpDef& def) { return def.has(kWritesResource); }), depth + 1));
    is_initializing_ = false;
    return handle;
  }

  Output AddTensor(DType dtype, int depth) {
    if (dtype > DType::kString) return AddHandle(dtype, depth);
    const Tensor tensor = choose_.Values(dtype);
    const size_t form = choose_.Below(4);
    if (form == 0 || is_initializing_) return {Add({"", "Const", {}, {{"value", tensor}}})};
    const ValueType type{dtype, form == 1 ? Shape::Unknown()
                                : form == 2 || tensor.rank() == 0
                                    ? tensor.shape()
                                    : tensor.shape().With(0, Shape::kUnknown)};
    const Output input{Add(MakePlaceholder("", type))};
    graph_.signatures[0].inputs.push_back({graph_.nodes.back().name, input, type});
    inputs_[graph_.nodes.back().name] = tensor;
    return input;
  }

  Output AddValue(DType dtype, bool any_layout, int depth) {
    const size_t layout = any_layout ? choose_.Below(3) : 0;
    const Output values = AddTensor(dtype, depth);
    if (layout == 0) return values;
    const Output structure = AddTensor(DType::kInt64, depth);
    return {Add(layout == 1
                    ? Node{"", "SparseTensor", {structure, values, AddTensor(DType::kInt64, depth)}}
                    : Node{"", "RaggedTensor", {values, structure}})};
  }

  int AddOp(const OpDef& def, int depth) {
    Node node{"", std::string(def.op.name)};
    for (const AttrDef& attr : def.attrs) {
      const bool is_default = (attr.default_value || attr.optional) && choose_.Below(2) == 0;
      if (!is_default || attr.default_value)
        node.attrs.emplace(attr.name, is_default ? *attr.default_value : choose_.AttributeOf(attr));
    }
    for (const ArgDef& arg : def.inputs) {
      const auto type = node.attrs.find(arg.type_attr);
      const int64_t length = arg.optional ? static_cast<int64_t>(choose_.Below(2))
                                          : ArgLength(arg, node.attrs).value_or(0);
      for (int64_t i = 0; i < std::min<int64_t>(length, 4); ++i) {
        DType dtype = arg.dtype == DType::kNone ? DType::kFloat32 : arg.dtype;
        if (type != node.attrs.end())
          dtype = arg.has_mixed_types() ? type->second.as<std::vector<DType>>()[i]
                                        : type->second.as<DType>();
        node.inputs.push_back(AddValue(dtype, def.has(kAnyLayout), depth));
      }
    }
    return Add(std::move(node));
  }

  Chooser choose_;
  Graph graph_;
  NamedValues inputs_;
  std::optional<Output> handle_;
  bool is_initializing_ = false;
};

}  // namespace

void FuzzOp(std::string_view bytes) {
  const std::string_view name = bytes.substr(0, bytes.find(' '));
  const OpDef* def = FindOp(AllOps(), name);
  Require(def != nullptr, "there is no such op");
  OpGraph(bytes.substr(std::min(name.size() + 1, bytes.size()))).Run(*def);
}

}  // namespace coppice
