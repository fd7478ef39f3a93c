// CatBoost's own format: a FlatBuffer of the trees, and then one for each table of counts.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <tuple>

#include "tools/import/catboost/catboost_model.h"
#include "tools/import/catboost/cbm_generated.h"
#include "tools/import/forests/byte_cursor.h"

namespace coppice {
namespace {

using TableKey = std::tuple<CatboostModel::Combination, int, int32_t>;

/// The next buffer of the file, verified. It is a copy, as the file does not align it.
template <typename Root>
class Buffer {
 public:
  explicit Buffer(ByteCursor& file) {
    const std::string_view bytes = file.Take(file.Read<uint32_t>());
    Require(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE, "the model is damaged");
    bytes_.assign(bytes.begin(), bytes.end());
    Require(flatbuffers::Verifier(bytes_.data(), bytes_.size()).VerifyBuffer<Root>(nullptr),
            "the model is damaged");
  }

  const Root* operator->() const { return flatbuffers::GetRoot<Root>(bytes_.data()); }

 private:
  std::vector<uint8_t> bytes_;
};

// FlatBuffers gives null for a field that is absent, and does not check that doubles are aligned.

template <typename T>
const T& Present(const T* table) {
  Require(table != nullptr, "the model is damaged: a part of it is missing");
  return *table;
}

std::string TextOf(const flatbuffers::String* text) { return text != nullptr ? text->str() : ""; }

template <typename T>
std::string_view BytesOf(const flatbuffers::Vector<T>* list) {
  if (list == nullptr) return {};
  return {reinterpret_cast<const char*>(list->Data()),
          list->size() * sizeof(std::remove_pointer_t<T>)};
}

template <typename T>
auto ListOf(const flatbuffers::Vector<T>* list) {
  using Item = std::remove_const_t<std::remove_pointer_t<T>>;
  return ByteCursor(BytesOf(list)).ReadMany<Item>(list != nullptr ? list->size() : 0);
}

template <typename T>
std::vector<const T*> TablesOf(const flatbuffers::Vector<flatbuffers::Offset<T>>* list) {
  std::vector<const T*> tables;
  for (uint32_t i = 0; list != nullptr && i < list->size(); ++i) tables.push_back(list->Get(i));
  return tables;
}

TableKey ReadKey(const cbm::Key* given) {
  const cbm::Key& key = Present(given);
  const cbm::Combination& parts = Present(key.combination());
  CatboostModel::Combination combination = {ListOf(parts.categories())};
  for (const cbm::NumberTest& test : ListOf(parts.number_tests())) {
    Require(!std::isnan(test.border()), "a border cannot be NaN");
    combination.number_tests.emplace_back(test.index(), test.border());
  }
  for (const cbm::CategoryTest& test : ListOf(parts.category_tests()))
    combination.category_tests.emplace_back(test.index(), test.hash());
  return {combination, key.kind(), key.grading()};
}

CatboostModel::Table ReadTable(const Buffer<cbm::CounterTable>& stored, int kind) {
  using enum CatboostModel::CounterKind;
  constexpr std::array kKinds = {kBorders, kBuckets, kMean, kMean, kFrequency, kFrequency};
  constexpr size_t kSlotSize = sizeof(uint64_t) + sizeof(uint32_t);
  if (kind < 0 || kind >= std::ssize(kKinds))
    Fail(ErrorCode::kUnsupported, "counters of the kind {} are not supported", kind);
  CatboostModel::Table table = {.kind = kKinds[kind], .denominator = stored->denominator()};
  table.width = table.kind == kFrequency ? 1 : table.kind == kMean ? 2 : stored->classes();
  Require(table.width > 0, "a table of counts has {} classes", table.width);
  const std::string_view cells = BytesOf(stored->cells());
  const size_t slot_count = BytesOf(stored->slots()).size() / kSlotSize;
  const size_t row_size = table.width * sizeof(int32_t);
  for (ByteCursor slots(BytesOf(stored->slots())); !slots.empty();) {
    const auto key = slots.Read<uint64_t>();
    const auto row = slots.Read<uint32_t>();
    if (key == ~uint64_t{0}) continue;
    Require(std::max<size_t>(row, table.keys.size()) < cells.size() / row_size,
            "a table of counts lacks a row");
    table.keys.push_back(key);
    ByteCursor counts(cells.substr(row * row_size, row_size));
    if (table.kind == kMean) table.cells.push_back(counts.Read<float>());
    while (!counts.empty()) table.cells.push_back(counts.Read<int32_t>());
  }
  Require(std::has_single_bit(slot_count) && table.keys.size() < slot_count,
          "a table of counts must have a power of two of slots, and an empty one");
  return table;
}

std::map<TableKey, size_t> ReadParts(const Buffer<cbm::Core>& core, ByteCursor& file,
                                     CatboostModel& model) {
  std::map<TableKey, size_t> positions;
  for (const flatbuffers::String* part : TablesOf(core->parts())) {
    if (part->str() != "static_provider_v1")
      Fail(ErrorCode::kUnsupported, "the part {} is not supported", Quote(part->str()));
    for (auto left = file.Read<uint32_t>(); left > 0; --left) {
      const Buffer<cbm::CounterTable> stored(file);
      const TableKey key = ReadKey(stored->key());
      positions[key] = model.tables.size();
      model.tables.push_back(ReadTable(stored, std::get<1>(key)));
    }
  }
  return positions;
}

void RefuseOtherFeatures(const cbm::Trees& trees) {
  for (const cbm::NamedFeature* text : TablesOf(trees.texts()))
    RefuseColumn("text", TextOf(text->name()), text->column());
  for (const cbm::NamedFeature* embedding : TablesOf(trees.embeddings()))
    RefuseColumn("embedding", TextOf(embedding->name()), embedding->column());
  if (!TablesOf(trees.estimated()).empty())
    Fail(ErrorCode::kUnsupported, "estimated features are not supported");
}

void ReadFeatures(const cbm::Trees& trees, const std::map<TableKey, size_t>& tables,
                  CatboostModel& model) {
  using Test = CatboostModel::Test;
  constexpr int kNanAsTrue = 2;
  for (const cbm::NumberFeature* number : TablesOf(trees.numbers())) {
    AddColumn(model, number->column(),
              {.name = TextOf(number->name()),
               .index = number->index(),
               .nan_is_above_borders = number->has_nans() && number->nan_rule() == kNanAsTrue});
    for (const float border : ListOf(number->borders()))
      model.tests.push_back({Test::kNumber, number->index(), border});
  }
  for (const cbm::NamedFeature* category : TablesOf(trees.categories()))
    AddColumn(model, category->column(), {TextOf(category->name()), category->index(), true});
  for (const cbm::OneHot* one_hot : TablesOf(trees.one_hots())) {
    for (const double hash : ListOf(one_hot->hashes()))
      model.tests.push_back({Test::kOneHot, one_hot->category(), hash});
  }
  for (const cbm::CounterFeature* feature : TablesOf(trees.counters())) {
    for (const float border : ListOf(feature->borders()))
      model.tests.push_back({Test::kCounter, static_cast<int32_t>(model.counters.size()), border});
    const cbm::Counter& counter = Present(feature->counter());
    const auto table = tables.find(ReadKey(counter.key()));
    Require(table != tables.end(), "a counter's table is missing");
    model.counters.push_back({std::get<0>(table->first), table->second, counter.target_class(),
                              counter.prior_top(), counter.prior_bottom(), counter.shift(),
                              counter.scale()});
  }
}

/// The arrays that hold all trees.
class TreeArrays {
 public:
  explicit TreeArrays(const cbm::Trees& trees)
      : dimension_(trees.dimension()),
        splits_(ListOf(trees.splits())),
        sizes_(ListOf(trees.sizes())),
        starts_(ListOf(trees.starts())),
        values_(ListOf(trees.leaf_values())),
        weights_(ListOf(trees.leaf_weights())),
        steps_(ListOf(trees.steps())),
        node_values_(ListOf(trees.node_values())) {
    Require(dimension_ > 0 && starts_.size() == sizes_.size() &&
                (weights_.empty() || weights_.size() == values_.size() / dimension_) &&
                (steps_.empty() ||
                 (steps_.size() == splits_.size() && node_values_.size() == splits_.size())),
            "the arrays of the trees do not fit each other");
    int64_t nodes = 0;
    for (size_t t = 0; t < sizes_.size(); ++t) {
      nodes += sizes_[t];
      Require(sizes_[t] >= 0 && starts_[t] >= 0 && nodes <= std::ssize(splits_) &&
                  starts_[t] <= std::ssize(splits_) - sizes_[t],
              "tree {} is not within the splits", t);
      if (!steps_.empty()) continue;
      first_leaves_.push_back(first_leaves_.back() + (int64_t{1} << std::min(sizes_[t], 31)));
      Require(first_leaves_.back() <= std::ssize(values_) / dimension_, "tree {} lacks leaves", t);
    }
  }

  size_t count() const { return sizes_.size(); }
  bool has_weights() const { return !weights_.empty(); }

  Tree Read(size_t t) const {
    if (!steps_.empty()) return ReadUneven(starts_[t], sizes_[t]);
    const int64_t first = first_leaves_[t];
    const int64_t leaves = first_leaves_[t + 1] - first;
    return SymmetricTree(
        std::span(splits_).subspan(starts_[t], sizes_[t]),
        std::span(values_).subspan(first * dimension_, leaves * dimension_),
        has_weights() ? std::span(weights_).subspan(first, leaves) : std::span<const double>(),
        dimension_);
  }

 private:
  /// A step of 0 ends the walk at a node's own values, so a node can be both a split and a leaf.
  Tree ReadUneven(int64_t start, int64_t size) const {
    Require(size > 0, "it has no root");
    const uint32_t least = std::ranges::min(std::span(node_values_).subspan(start, size));
    struct Visit {
      int64_t node;
      bool ends;
    };
    std::vector<Visit> visits = {{start, false}};
    Tree tree;
    for (size_t next = 0; next < visits.size(); ++next) {
      const auto [node, ends] = visits[next];
      Require(node < start + size && std::ssize(visits) <= 2 * size + 1, "a step leaves the tree");
      const cbm::Steps steps = steps_[node];
      if (ends || (steps.if_false() == 0 && steps.if_true() == 0)) {
        AddLeaf(node_values_[node], least, tree);
        continue;
      }
      const auto left = static_cast<int32_t>(visits.size());
      tree.nodes.push_back({.left = left, .right = left + 1, .feature = splits_[node]});
      tree.values.resize(tree.values.size() + dimension_);
      for (const int step : {steps.if_false(), steps.if_true()})
        visits.push_back({node + step, step == 0});
    }
    return tree;
  }

  void AddLeaf(int64_t first_value, int64_t least, Tree& tree) const {
    Require(first_value + dimension_ <= std::ssize(values_), "a leaf has no values");
    tree.nodes.push_back({.leaf_number = static_cast<int32_t>((first_value - least) / dimension_),
                          .cover = has_weights() ? weights_[first_value / dimension_] : 0});
    const auto values = std::span(values_).subspan(first_value, dimension_);
    tree.values.insert(tree.values.end(), values.begin(), values.end());
  }

  int32_t dimension_;
  std::vector<int32_t> splits_, sizes_, starts_;
  std::vector<double> values_, weights_;
  std::vector<cbm::Steps> steps_;
  std::vector<uint32_t> node_values_;
  /// For symmetric trees.
  std::vector<int64_t> first_leaves_ = {0};
};

}  // namespace

CatboostModel ReadCbm(std::string_view bytes) {
  ByteCursor file(bytes);
  file.Take(std::string_view("CBM1").size());
  const Buffer<cbm::Core> core(file);
  // So it is spelled.
  if (const std::string version = TextOf(core->version()); version != "FlabuffersModel_v1")
    Fail(ErrorCode::kUnsupported, "the version {} is not supported", Quote(version));
  const cbm::Trees& trees = Present(core->trees());
  RefuseOtherFeatures(trees);
  CatboostModel model;
  ReadFeatures(trees, ReadParts(core, file, model), model);
  for (const cbm::Pair* entry : TablesOf(core->info())) {
    const std::string key = TextOf(entry->key());
    const std::string text = TextOf(entry->value());
    if (BearsOnScoring(key)) At(key, [&] { ReadModelInfo(model, key, Document::Parse(text)); });
  }
  model.dimension = trees.dimension();
  model.scale = trees.scale();
  model.biases = ListOf(trees.biases());
  if (model.biases.empty()) model.biases = {trees.bias()};
  const auto arrays = std::make_shared<const TreeArrays>(trees);
  model.tree_count = arrays->count();
  model.has_weights = arrays->has_weights();
  model.read_tree = [arrays](size_t index) { return arrays->Read(index); };
  return model;
}

}  // namespace coppice
