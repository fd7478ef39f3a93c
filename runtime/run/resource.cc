#include "runtime/run/resource.h"

#include <cstring>

#include "runtime/fail.h"
#include "runtime/passes/rewriter.h"

namespace coppice {

std::shared_ptr<const void> Resource::Snapshot(std::string_view kind) const {
  CheckKind(kind);
  // The session keeps a frozen state alive, so threads need not contend for its count.
  if (frozen_) return {std::shared_ptr<const void>(), state_.get()};
  const std::lock_guard lock(state_mutex_);
  return state_;
}

void Resource::CheckKind(std::string_view kind) const {
  if (kind != kind_)
    Fail("expected a handle to the kind {}, got the {} {}", kind, kind_, Quote(name_));
}

void Resource::CheckWritable(std::string_view kind) const {
  CheckKind(kind);
  if (frozen_) Fail("the {} {} is frozen, as no signature changes it", kind_, Quote(name_));
}

void Resource::Store(std::shared_ptr<const void> state) {
  const std::lock_guard lock(state_mutex_);
  state_.swap(state);
}

void Resource::FailUncreated() const {
  Fail("the {} {} has not been initialized", kind_, Quote(name_));
}

Tensor Resources::Handle(std::string_view kind, const std::string& container,
                         const std::string& name) {
  const std::lock_guard lock(mutex_);
  Resource* resource =
      &resources_.try_emplace({kind, container.empty() ? "localhost" : container, name}, kind, name)
           .first->second;
  return Tensor::Borrow(DType::kResource, {}, static_cast<const void*>(&resource)).Copy();
}

void Resources::Freeze(const std::vector<const Resource*>& except) {
  for (auto& [key, resource] : resources_) resource.frozen_ = true;
  for (const Resource* resource : except) const_cast<Resource*>(resource)->frozen_ = false;
}

Resource& ResourceOf(const Tensor& handle) {
  Require(handle.dtype() == DType::kResource && handle.size() == 1,
          "expected one handle, got {} {}", handle.dtype(), handle.shape());
  return **reinterpret_cast<Resource* const*>(handle.data());
}

const Resource* FrozenResource(const NodeInfo& node) {
  const Tensor* handle = node.constant(0);
  return handle != nullptr && ResourceOf(*handle).frozen() ? &ResourceOf(*handle) : nullptr;
}

Replacement ResolveHandle(Rewriter& rewriter, const NodeInfo& node, std::string_view kind,
                          const std::string& name) {
  Resources& resources = *rewriter.planning().resources;
  return {{rewriter.Constant(resources.Handle(kind, node.attr<std::string>("container"), name))}};
}

}  // namespace coppice
