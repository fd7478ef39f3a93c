#include <mutex>

#include "coppice/op.h"
#include "runtime/fail.h"
#include "runtime/graph/op_def.h"
#include "runtime/graph/structural_ops.h"

namespace coppice {

/// A process uses few of the ops, and parsing all their declarations would take a millisecond.
class Registry::Declaration {
 public:
  Declaration(const Op& op, std::string_view family) : op_(op), family_(family) {}

  const OpDef& Parsed() {
    std::call_once(once_, [this] { parsed_.emplace(op_, family_); });
    return *parsed_;
  }

 private:
  Op op_;
  std::string_view family_;
  std::once_flag once_;
  std::optional<OpDef> parsed_;
};

Registry::Registry() {
  BeginFamily("graph");
  RegisterStructuralOps(*this);
  BeginFamily("custom");
}

void Registry::Add(const Op& op) {
  auto declaration = std::make_shared<Declaration>(op, family_);
  // A mistake in a host's own declaration is best reported where it is made.
  if (family_ == "custom") declaration->Parsed();
  const bool is_new = ops_.emplace(op.name, std::move(declaration)).second;
  Require(is_new, "the op {} is already registered", op.name);
}

const OpDef* FindOp(const Registry& registry, std::string_view name) {
  const auto found = registry.ops_.find(name);
  return found == registry.ops_.end() ? nullptr : &found->second->Parsed();
}

std::vector<const OpDef*> ListOps(const Registry& registry) {
  std::vector<const OpDef*> ops;
  for (const auto& [name, declaration] : registry.ops_) {
    if (const OpDef& def = declaration->Parsed(); !def.has(kFused)) ops.push_back(&def);
  }
  return ops;
}

void AddFusion(Registry& registry, std::string_view op, RewriteRule rule) {
  registry.fusions_[op].push_back(rule);
}

std::span<const RewriteRule> FusionsOf(const Registry& registry, std::string_view op) {
  const auto found = registry.fusions_.find(op);
  return found == registry.fusions_.end() ? std::span<const RewriteRule>() : found->second;
}

}  // namespace coppice
