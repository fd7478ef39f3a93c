#include <oneapi/tbb/global_control.h>

#include <array>
#include <bit>
#include <clocale>
#include <locale>
#include <random>

#include "tests/runtime/draft.h"
#include "tools/text/graph_text.h"

namespace coppice {
namespace {

class Dice {
 public:
  explicit Dice(int seed) : engine_(seed) {}

  int Below(size_t bound) { return static_cast<int>(engine_() % bound); }
  template <typename List>
  auto Among(const List& list) {
    return list[Below(list.size())];
  }

  /// Text that is UTF-8, but that JSON or a reference could misread.
  std::string Name() {
    constexpr std::array kParts = {"a",  ":1", ":", "^", "\"",  "\\",
                                   "\n", "é",  " ", "/", "NaN", "int"};
    return std::string(Among(kParts)) + Among(kParts);
  }
  std::string Bytes() {
    std::string bytes(Below(5), '\0');
    for (char& byte : bytes) byte = static_cast<char>(engine_());
    return bytes;
  }
  int64_t Int() { return static_cast<int64_t>(engine_()) >> Below(64); }
  double Float() {
    const std::array<uint64_t, 7> bits = {engine_(),
                                          0x8000000000000000,
                                          0xfff0000000000000,
                                          0x7ff8000000000000,
                                          0xfff8000000000000,
                                          0x7ff00000000007a2,
                                          1};
    return Below(2) == 0 ? static_cast<double>(Int()) / 4 : std::bit_cast<double>(Among(bits));
  }
  DType Type() { return static_cast<DType>(1 + Below(static_cast<size_t>(DType::kString))); }
  Shape KnownShape() {
    Shape shape;
    for (int rank = Below(4); rank > 0; --rank) shape.push_back(Below(4));
    return shape;
  }
  Shape AnyShape() { return Below(4) == 0 ? Shape::Unknown() : KnownShape().WithInserted(0, -1); }
  FunctionName Callee() { return {Bytes()}; }

  Tensor AnyTensor() {
    const DType dtype = Type();
    Tensor tensor(dtype, KnownShape());
    if (dtype == DType::kString) {
      std::vector<std::string> texts(tensor.size());
      for (std::string& text : texts) text = Bytes();
      return Tensor::Of(texts, tensor.shape());
    }
    // These bytes make zeros of both signs, infinities and NaNs likely.
    for (std::byte& byte : std::span(tensor.mutable_data(), tensor.byte_size())) {
      const int value = Among(std::array{0, 0, 0x80, 0x7f, 0xff, Below(256)});
      byte = static_cast<std::byte>(dtype == DType::kBool ? value % 2 : value);
    }
    return tensor;
  }

  Attributes OneOfEachKind() {
    return {{"bool", Below(2) == 0},
            {"int", Int()},
            {"float", Float()},
            {"string", Bytes()},
            {"type", Type()},
            {"shape", AnyShape()},
            {"value", AnyTensor()},
            {"function", Callee()},
            {"ints", Some(&Dice::Int)},
            {"floats", Some(&Dice::Float)},
            {"strings", Some(&Dice::Bytes)},
            {"types", Some(&Dice::Type)},
            {"shapes", Some(&Dice::AnyShape)},
            {Name(), Some(&Dice::Callee)}};
  }

 private:
  template <typename T>
  std::vector<T> Some(T (Dice::*make)()) {
    std::vector<T> list(Below(3));
    for (T& item : list) item = (this->*make)();
    return list;
  }

  std::mt19937_64 engine_;
};

/// Nodes that can be saved, though not run.
std::vector<Node> OddNodes(Dice& dice) {
  const Draft draft;
  draft.Fed(dice.Name(), dice.Type(), dice.AnyShape());
  for (int count = 1; count < 6; ++count) {
    const Scope scope = draft.scope.WithName(dice.Name() + dice.Bytes());
    const Output input = {dice.Below(count), dice.Below(3)};
    (dice.Below(2) == 0 ? scope : scope.After(dice.Below(count)))
        .AddNode(dice.Among(std::array{"Const", "Placeholder", "Odd op"}), {{input}},
                 dice.OneOfEachKind());
  }
  return draft.graph.nodes;
}

Graph OddGraph(int seed) {
  Dice dice(seed);
  Graph graph;
  graph.nodes = OddNodes(dice);
  const auto output = [&] { return Output{dice.Below(graph.nodes.size()), dice.Below(2)}; };
  for (int i = dice.Below(4); i-- > 0;) {
    const ValueType type = {dice.Type(), dice.AnyShape(), static_cast<Layout>(dice.Below(3))};
    graph.signatures.push_back({i == 1 ? "serving_default" : dice.Name() + std::to_string(i),
                                {{"z" + dice.Name(), output(), type}},
                                {{"z" + dice.Name(), output()}, {dice.Name(), output()}},
                                dice.Bytes()});
    graph.functions.push_back(
        {dice.Name() + std::to_string(i), OddNodes(dice), {output()}, {output().node}});
    graph.initializer.push_back(output().node);
    graph.metadata.emplace(dice.Name(), dice.Bytes());
  }
  return graph;
}

void ExpectRoundTrip(const Graph& graph) {
  const std::string file = SaveBytes(graph);
  const Graph loaded = LoadBytes(file);
  EXPECT_TRUE(loaded == graph);
  const std::string text = WriteGraphText(loaded);
  EXPECT_TRUE(SaveBytes(ReadGraphText(text)) == file) << text;
}

/// Arithmetic on columns, whose results are exact in any order of evaluation. With `mixes_rows`
/// it cannot run in blocks of rows, and so runs by branches.
Graph RunnableGraph(int seed, bool mixes_rows) {
  Dice dice(seed);
  Draft draft;
  draft.graph.functions.push_back({"less",
                                   {{"a", "Argument", {}, {{"index", 0}}},
                                    {"b", "Argument", {}, {{"index", 1}}},
                                    {"difference", "Sub", {{0, 0}, {1, 0}}}},
                                   {{2, 0}}});
  std::vector<Output> columns = {draft.Fed("x"), draft.Fed("w")};
  const Attributes call = {{"f", FunctionName{"less"}}, {"Tout", std::vector{DType::kFloat32}}};
  const auto step = [&](Output a, Output b) {
    switch (dice.Below(mixes_rows ? 9 : 6)) {
      case 0:
        return draft.Add(dice.Among(std::array{"Neg", "Abs", "Identity", "StopGradient"}), {a});
      case 1:
        return draft.Add("AddV2", {a, draft.Add("Neg", {static_cast<float>(dice.Below(3))})});
      case 2:
        return draft.Add("PartitionedCall", {a, b}, call);
      case 3:
        return draft.Add("StringToNumber", {draft.Add("AsString", {a})});
      case 6:
        return draft.Add("Sub", {a, draft.Add("Max", {b, 0})});
      case 7:
        return draft.Add("Reshape", {draft.Add("ExpandDims", {a, 0}), {-1}});
      case 8:
        return draft.Add("ReverseV2", {a, {0}});
      default:
        return draft.Add(dice.Among(std::array{"AddV2", "Maximum", "Minimum"}), {a, b});
    }
  };
  while (columns.size() < 24) {
    const Output a = dice.Among(columns);
    columns.push_back(step(a, dice.Among(columns)));
  }
  for (const char* name : {"first", "second"}) {
    std::vector<SignatureOutput> outputs = {{"both", draft.Add("Sub", {columns[0], columns[1]})},
                                            {"text", draft.Add("AsString", {columns.back()})}};
    for (const char* output : {"a", "b", "c", "d", "e"})
      outputs.push_back({output, dice.Among(columns)});
    draft.scope.AddSignature(name, outputs);
  }
  return draft.graph;
}

Tensor Column(Dice& dice, int64_t rows) {
  Tensor column(DType::kFloat32, {rows});
  for (float& value : column.mutable_values<float>()) value = static_cast<float>(dice.Below(99));
  return column;
}

TEST(RandomGraphs, SurviveFileAndText) {
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    ExpectRoundTrip(OddGraph(seed));
    ExpectRoundTrip(RunnableGraph(seed, true));
  }
}

TEST(RandomGraphs, TextKeepsFloatsThatDigitsLose) {
  for (const uint32_t bits : {0x80000000U, 0xffc00000U, 0x7f800001U, 0x15ae43fdU, 0x95ae43fdU}) {
    const Draft draft;
    ExpectRoundTrip(draft.Giving(draft.Add("Neg", {std::bit_cast<float>(bits)})));
  }
}

// The C library's locale comes from the environment, so LC_ALL can make this stricter.
TEST(RandomGraphs, IgnoreTheLocale) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const auto describe = [] {
    const NamedValues inputs = {{"x", Tensor::Of({1234.5F})}, {"w", Tensor::Of({0.25F})}};
    const Graph graph = ReadGraphText(WriteGraphText(RunnableGraph(1, true)));
    return WriteGraphText(ReadGraphText(WriteGraphText(OddGraph(1)))) + Fingerprint(graph) +
           std::string(
               Session(graph).Run("first", inputs).at("text").values<std::string_view>()[0]);
  };
  const std::string expected = describe();
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  std::setlocale(LC_ALL, "");
  EXPECT_EQ(describe(), expected);
  std::locale::global(before);
}

TEST(RandomGraphs, ConcurrentAndOptimizedRunsMatchPlainOnes) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 4);
  for (int seed = 0; seed < 12; ++seed) {
    const Graph graph = RunnableGraph(seed, seed % 2 == 0);
    const Session plain(graph, {.threads = 1, .optimize = false});
    const std::array others = {Session(graph, {.threads = 1}), Session(graph, {.threads = 4}),
                               Session(graph, {.threads = 4, .optimize = false})};
    Dice dice(seed);
    for (const int64_t rows : {1, 9001, 0, 7}) {
      const NamedValues inputs = {{"x", Column(dice, rows)}, {"w", Column(dice, rows)}};
      for (const char* signature : {"first", "second"}) {
        const NamedValues expected = plain.Run(signature, inputs);
        for (const Session& other : others)
          ASSERT_EQ(other.Run(signature, inputs), expected) << "seed " << seed << ", rows " << rows;
      }
    }
  }
}

}  // namespace
}  // namespace coppice
