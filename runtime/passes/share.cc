#define XXH_INLINE_ALL
#include <xxhash.h>

#include <functional>
#include <type_traits>

#include "runtime/passes/passes.h"

namespace coppice {
namespace {

class Hasher {
 public:
  size_t hash() const { return hash_; }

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
  /// All of it: tensors that start alike would otherwise each be compared with every other.
  void Add(const Tensor& tensor) {
    Add(tensor.shape());
    if (tensor.dtype() == DType::kString) {
      for (const std::string_view text : tensor.values<std::string_view>()) Add(text);
    } else {
      Add(std::string_view(reinterpret_cast<const char*>(tensor.data()), tensor.byte_size()));
    }
  }
  template <typename T>
  void Add(const std::vector<T>& list) {
    for (const T& item : list) Add(item);
  }

 private:
  void Mix(size_t value) { hash_ = (hash_ ^ value ^ (hash_ >> 29U)) * 0x9E3779B97F4A7C15; }

  size_t hash_ = 0;
};

size_t Hash(const TypedNode& typed) {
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

}  // namespace

// It must be the last rule, as it notes the position that an unshared node is about to get.
Replacement Share(Rewriter& rewriter, const NodeInfo& node) {
  if (IsStateful(node)) return std::nullopt;
  const TypedNode& typed = TypedOf(node);
  size_t hash = 0;
  if (typed.constant != nullptr) {
    Hasher hasher;
    hasher.Add(*typed.constant);
    hash = hasher.hash();
  } else {
    hash = Hash(typed);
  }
  const auto [first, last] = rewriter.nodes_by_hash().equal_range(hash);
  for (auto entry = first; entry != last; ++entry) {
    if (!Same(rewriter.program().nodes[entry->second], typed)) continue;
    std::vector<Output> outputs(node.output_count());
    for (int i = 0; i < node.output_count(); ++i) outputs[i] = {entry->second, i};
    return outputs;
  }
  rewriter.nodes_by_hash().emplace(hash, static_cast<int>(rewriter.program().nodes.size()));
  return std::nullopt;
}

}  // namespace coppice
