#include "coppice/op.h"
#include "runtime/fail.h"
#include "runtime/op_def.h"
#include "runtime/structural_ops.h"

namespace coppice {

Registry::Registry() {
  BeginFamily("graph");
  RegisterStructuralOps(*this);
  BeginFamily("custom");
}

void Registry::Add(const Op& op) {
  const bool is_new = ops_.emplace(op.name, std::make_shared<const OpDef>(op, family_)).second;
  Require(is_new, "the op {} is already registered", op.name);
}

void Registry::AddFusion(std::string_view op, RewriteRule rule) { fusions_[op].push_back(rule); }

const OpDef* Registry::Find(std::string_view name) const {
  const auto found = ops_.find(name);
  return found == ops_.end() ? nullptr : found->second.get();
}

std::vector<const OpDef*> Registry::All() const {
  std::vector<const OpDef*> all;
  for (const auto& [name, def] : ops_) {
    if (!def->has(kFused)) all.push_back(def.get());
  }
  return all;
}

std::span<const RewriteRule> Registry::Fusions(std::string_view op) const {
  const auto found = fusions_.find(op);
  return found == fusions_.end() ? std::span<const RewriteRule>() : found->second;
}

}  // namespace coppice
