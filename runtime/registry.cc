#include <mutex>

#include "coppice/op.h"
#include "runtime/fail.h"
#include "runtime/op_def.h"
#include "runtime/structural_ops.h"

namespace coppice {
namespace {

/// A process uses few of the ops, and parsing all their declarations would take a millisecond.
class LazyDef : public OpDef {
 public:
  LazyDef(const Op& whole, std::string_view family) : OpDef({}, family), whole_(whole) {}

  static const OpDef* Parsed(const OpDef& def) {
    auto& lazy = const_cast<LazyDef&>(static_cast<const LazyDef&>(def));
    std::call_once(lazy.parsed_,
                   [&] { static_cast<OpDef&>(lazy) = OpDef(lazy.whole_, lazy.family); });
    return &lazy;
  }

 private:
  Op whole_;
  std::once_flag parsed_;
};

}  // namespace

Registry::Registry() {
  BeginFamily("graph");
  RegisterStructuralOps(*this);
  BeginFamily("custom");
}

void Registry::Add(const Op& op) {
  // A mistake in a host's own declaration is best reported where it is made.
  if (family_ == "custom") [[maybe_unused]]
    const OpDef checked(op, family_);
  const bool is_new = ops_.emplace(op.name, std::make_shared<LazyDef>(op, family_)).second;
  Require(is_new, "the op {} is already registered", op.name);
}

void Registry::AddFusion(std::string_view op, RewriteRule rule) { fusions_[op].push_back(rule); }

const OpDef* Registry::Find(std::string_view name) const {
  const auto found = ops_.find(name);
  return found == ops_.end() ? nullptr : LazyDef::Parsed(*found->second);
}

std::vector<const OpDef*> Registry::All() const {
  std::vector<const OpDef*> all;
  for (const auto& [name, def] : ops_) {
    if (!LazyDef::Parsed(*def)->has(kFused)) all.push_back(def.get());
  }
  return all;
}

std::span<const RewriteRule> Registry::Fusions(std::string_view op) const {
  const auto found = fusions_.find(op);
  return found == fusions_.end() ? std::span<const RewriteRule>() : found->second;
}

}  // namespace coppice
