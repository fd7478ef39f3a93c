#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <functional>
#include <type_traits>

#include "runtime/passes/passes.h"

namespace coppice {
namespace {

class Hasher {
 public:
  uint32_t hash() const { return hash_ >> 32U; }

  template <typename T>
    requires std::is_scalar_v<T>
  void Add(T value) {
    Mix(std::hash<T>()(value));
  }
  void Add(std::string_view text) { Mix(XXH3_64bits(text.data(), text.size())); }
  void Add(const FunctionName& function) { Add(function.name); }
  void Add(const Shape& shape) {
    for (const int64_t size : shape) Add(size);
  }
  /// Only both ends of a large one, which may be most of the file.
  void Add(const Tensor& tensor) {
    constexpr int64_t kEnd = 64;
    Add(tensor.shape());
    const int64_t head = std::min(tensor.size(), kEnd);
    AddElements(tensor, 0, head);
    AddElements(tensor, std::max(head, tensor.size() - kEnd), tensor.size());
  }
  template <typename T>
  void Add(const std::vector<T>& list) {
    for (const T& item : list) Add(item);
  }

 private:
  void AddElements(const Tensor& tensor, int64_t begin, int64_t end) {
    if (tensor.dtype() == DType::kString) {
      for (int64_t i = begin; i < end; ++i) Add(tensor.values<std::string_view>()[i]);
    } else {
      const size_t size = SizeOf(tensor.dtype());
      Add(std::string_view(reinterpret_cast<const char*>(tensor.data()) + begin * size,
                           (end - begin) * size));
    }
  }
  void Mix(size_t value) { hash_ = (hash_ ^ value ^ (hash_ >> 29U)) * 0x9E3779B97F4A7C15; }

  size_t hash_ = 0;
};

uint32_t Hash(const TypedNode& typed) {
  Hasher hasher;
  hasher.Add(typed.def);
  hasher.Add(typed.fused.data.get());
  for (const Output input : typed.node.inputs) {
    hasher.Add(input.node);
    hasher.Add(input.index);
  }
  for (const auto& [name, attribute] : typed.node.attrs) {
    std::visit([&](const auto& value) { hasher.Add(value); }, attribute.variant());
  }
  return hasher.hash();
}

bool Same(const TypedNode& a, const TypedNode& b) {
  if (a.constant != nullptr && b.constant != nullptr) return *a.constant == *b.constant;
  return a.def == b.def && a.fused.data == b.fused.data && a.node.inputs == b.node.inputs &&
         a.node.attrs == b.node.attrs;
}

/// Keeps the table at most half full.
void MakeRoom(NodesByHash& table) {
  if (2 * table.count < table.slots.size()) return;
  std::vector<NodesByHash::Slot> old(std::max<size_t>(2 * table.slots.size(), 64));
  old.swap(table.slots);
  const size_t mask = table.slots.size() - 1;
  for (const NodesByHash::Slot slot : old) {
    if (slot.node < 0) continue;
    size_t place = slot.hash & mask;
    while (table.slots[place].node >= 0) place = (place + 1) & mask;
    table.slots[place] = slot;
  }
}

}  // namespace

// It must be the last rule, as it notes the position that an unshared node is about to get.
Replacement Share(Rewriter& rewriter, const NodeInfo& node) {
  if (IsStateful(node)) return std::nullopt;
  const TypedNode& typed = TypedOf(node);
  uint32_t hash = 0;
  if (typed.constant != nullptr) {
    Hasher hasher;
    hasher.Add(*typed.constant);
    hash = hasher.hash();
  } else {
    hash = Hash(typed);
  }
  // Constants that differ only in their middle would otherwise each be compared with every other.
  constexpr int kMostComparisons = 16;
  NodesByHash& table = rewriter.nodes_by_hash();
  MakeRoom(table);
  const size_t mask = table.slots.size() - 1;
  size_t place = hash & mask;
  for (int compared = 0; table.slots[place].node >= 0; place = (place + 1) & mask) {
    const auto [its_hash, earlier] = table.slots[place];
    if (its_hash != hash) continue;
    if (Same(rewriter.program().nodes[earlier], typed)) {
      std::vector<Output> outputs(node.output_count());
      for (int i = 0; i < node.output_count(); ++i) outputs[i] = {earlier, i};
      return outputs;
    }
    if (++compared == kMostComparisons) return std::nullopt;
  }
  table.slots[place] = {hash, static_cast<int>(rewriter.program().nodes.size())};
  ++table.count;
  return std::nullopt;
}

}  // namespace coppice
