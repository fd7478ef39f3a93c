#include <string>
#include <vector>

#include "coppice/scope.h"
#include "tests/support/testing.h"

namespace coppice {
namespace {

Output Add(const Scope& scope, const std::string& op, const InputList& inputs,
           const Attributes& attrs = {}) {
  return {scope.AddNode(op, {inputs}, attrs), 0};
}

Output Fed(const Scope& scope, const std::string& name, DType dtype) {
  return Add(scope.WithName(name), "Placeholder", {}, {{"dtype", dtype}});
}

Output Handle(const Scope& scope, const std::string& op, DType value_type = DType::kString) {
  return Add(
      scope, op, {},
      {{"shared_name", "table"}, {"key_dtype", DType::kString}, {"value_dtype", value_type}});
}

/// A graph that fills one table through a new handle for each list of values.
Graph TableOf(const std::vector<Tensor>& fillings) {
  Graph graph;
  const Scope scope(graph);
  for (const Tensor& values : fillings) {
    scope.AddInitializer(
        Add(scope, "LookupTableImportV2", {Handle(scope, "HashTableV2"), {"a", "b"}, values}).node);
  }
  const Output keys = Fed(scope, "keys", DType::kString);
  scope.AddSignature(
      "find",
      {{"values", Add(scope, "LookupTableFindV2", {Handle(scope, "HashTableV2"), keys, "?"})}});
  return graph;
}

TEST(HashTable, MayBeFilledAgainOnlyWithTheSameContents) {
  const Tensor values = Tensor::Of({"x", "y"});
  EXPECT_EQ(RunBothWays(TableOf({values, values}), {{"keys", Tensor::Of({"b", ""})}}).at("values"),
            Tensor::Of({"y", "?"}));
  EXPECT_TRUE(Fails([&] { Session(TableOf({values, Tensor::Of({"x", "z"})})); }, "other contents"));
}

TEST(HashTable, MustBeFilledBeforeItIsRead) {
  EXPECT_TRUE(Fails([] { RunBothWays(TableOf({}), {{"keys", Tensor::Of({"a"})}}); },
                    "not been initialized"));
}

TEST(HashTable, FindsWithoutAllocating) {
  const Session session(TableOf({Tensor::Of({"x", "y"})}));
  Runner runner(session);
  const std::vector<Value> inputs = {Tensor::Of({"a", "c"})};
  runner.Run(inputs);
  EXPECT_EQ(CountAllocations([&] { runner.Run(inputs); }), 0);
}

TEST(HashTable, HandlesMustAgreeOnTypes) {
  Graph graph;
  const Scope scope(graph);
  const auto size = [&](DType dtype) {
    return Add(scope, "LookupTableSizeV2", {Handle(scope, "HashTableV2", dtype)});
  };
  scope.AddSignature("sizes", {{"a", size(DType::kInt64)}, {"b", size(DType::kFloat32)}});
  EXPECT_TRUE(Fails([&] { RunBothWays(graph, {}); }, "expected a table from string to"));
}

Graph MutableTable() {
  Graph graph;
  const Scope scope(graph);
  const Output table = Handle(scope, "MutableHashTableV2");
  const Output keys = Fed(scope, "keys", DType::kString);
  const Output values = Fed(scope, "values", DType::kString);
  for (const std::string op : {"LookupTableInsertV2", "LookupTableImportV2"}) {
    const Scope after = scope.After(Add(scope, op, {table, keys, values}).node);
    scope.AddSignature(op, {{"size", Add(after, "LookupTableSizeV2", {table})}});
  }
  scope.AddSignature("find", {{"found", Add(scope, "LookupTableFindV2", {table, keys, values})}});
  const Output entries = Add(scope, "LookupTableExportV2", {table},
                             {{"Tkeys", DType::kString}, {"Tvalues", DType::kString}});
  scope.AddSignature("export", {{"keys", entries}, {"values", {entries.node, 1}}});
  return graph;
}

NamedValues Entries(std::initializer_list<const char*> keys,
                    std::initializer_list<const char*> values) {
  return {{"keys", Tensor::Of(keys)}, {"values", Tensor::Of(values)}};
}

TEST(MutableHashTable, InsertAddsAndImportReplaces) {
  const Session session(MutableTable());
  const NamedValues query = Entries({"a", "c"}, {"no a", "no c"});
  EXPECT_EQ(session.Run("find", query).at("found"), query.at("values"));

  session.Run("LookupTableInsertV2", Entries({"a", "b"}, {"1", "2"}));
  session.Run("LookupTableInsertV2", Entries({"d", "a"}, {"3", "4"}));
  EXPECT_EQ(session.Run("find", query).at("found"), Tensor::Of({"4", "no c"}));
  EXPECT_EQ(session.Run("export", {}), Entries({"a", "b", "d"}, {"4", "2", "3"}));

  session.Run("LookupTableImportV2", Entries({"c"}, {"5"}));
  EXPECT_EQ(session.Run("export", {}), Entries({"c"}, {"5"}));
}

TEST(MutableHashTable, CannotGrowPastTheLimit) {
  const Session session(MutableTable(), {.limits = {.max_run_bytes = 1 << 20}});
  const auto insert = [&](char letter) {
    const std::string key(600'000, letter);
    session.Run("LookupTableInsertV2", Entries({key.c_str()}, {""}));
  };
  insert('a');
  EXPECT_TRUE(Fails([&] { insert('b'); }, "a table of 2 keys", ErrorCode::kLimit));
}

/// Looks up twice as many keys as a large table has, with the table fed and as constants.
template <typename MakeKey>
void CheckLargeTable(const MakeKey& make_key) {
  constexpr int kSize = 20'000;
  std::vector<decltype(make_key(0))> keys;
  std::vector<float> values;
  for (int i = 0; i < 2 * kSize; ++i) {
    keys.push_back(make_key(i));
    values.push_back(i < kSize ? static_cast<float>(i) : -1);
  }
  const Tensor all = Tensor::Of(keys);
  const Tensor want = Tensor::Of(values);
  const Tensor fallback = Tensor::Scalar(-1.F);
  EXPECT_EQ(RunOp("StaticLookup", {all, all.Rows(0, kSize), want.Rows(0, kSize), fallback})[0],
            want);

  Graph graph;
  const Scope scope(graph);
  const Output found =
      Add(scope, "StaticLookup",
          {Fed(scope, "keys", all.dtype()), all.Rows(0, kSize), want.Rows(0, kSize), fallback});
  scope.AddSignature("find", {{"found", found}});
  EXPECT_EQ(RunBothWays(graph, {{"keys", all}}).at("found"), want);
}

TEST(StaticLookup, FindsEachTypeOfKeyInALargeTable) {
  CheckLargeTable([](int i) { return std::string(i % 23, '-') + std::to_string(i); });
  CheckLargeTable([](int i) { return 100 - i; });
  CheckLargeTable([](int i) { return int64_t{i} << 40; });
}

TEST(StaticLookup, ALargeVocabularyNeedsNoTableOfPositions) {
  std::vector<std::string> terms(1 << 18);
  for (size_t i = 1; i < terms.size(); ++i) terms[i] = std::to_string(i);
  const auto applying = [&] {
    Graph graph;
    const Scope scope(graph);
    const Output keys = Fed(scope, "keys", DType::kString);
    scope.AddSignature("find",
                       {{"found", Add(scope, "tft.apply_vocabulary", {keys, Tensor::Of(terms)})}});
    return graph;
  };
  std::vector<std::string> keys = {"", "0", "unknown"};
  for (int i = 1; i < 300'000; i += 997) keys.push_back(std::to_string(i));
  const Graph graph = applying();
  EXPECT_EQ(PlannedOps(graph), std::vector<std::string>{"FindTerms"});
  RunBothWays(graph, {{"keys", Tensor::Of(keys)}});
  terms.back() = "7";
  EXPECT_TRUE(Fails([&] { PlannedOps(applying()); }, "is given two different values"));
}

TEST(StaticLookup, AnEmptyTableGivesTheDefault) {
  const Tensor none(DType::kString, {0});
  EXPECT_EQ(RunOp("StaticLookup", {Tensor::Of({""}), none, none, Tensor::Scalar("?")})[0],
            Tensor::Of({"?"}));
}

TEST(StaticLookup, RefusesAKeyWithTwoValues) {
  const Tensor keys = Tensor::Of({7, 7});
  EXPECT_TRUE(
      Fails([&] { RunOp("StaticLookup", {keys, keys, Tensor::Of({1, 2}), Tensor::Scalar(0)}); },
            "the key 7"));
}

}  // namespace
}  // namespace coppice
