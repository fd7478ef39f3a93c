#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "coppice/op.h"
#include "runtime/parallel/fork.h"

namespace coppice {

/// A variable, table, ensemble or quantile stream of a session.
///
/// Its state is immutable, and an update swaps in another. So a reader never sees half an update,
/// and an update that fails changes nothing. A state's type has a `static constexpr
/// std::string_view kKind`, such as "table".
class Resource {
 public:
  Resource(std::string_view kind, std::string name) : kind_(kind), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  /// The state, or null before the first update. Unless the resource is frozen, an output must not
  /// point into it.
  template <typename State>
  std::shared_ptr<const State> Find() const {
    return std::static_pointer_cast<const State>(Snapshot(State::kKind));
  }

  /// The state, which must exist.
  template <typename State>
  std::shared_ptr<const State> Read() const {
    auto state = Find<State>();
    if (state == nullptr) FailUncreated();
    return state;
  }

  /// Replaces the state by what `make` returns: a `shared_ptr` to a `State`. Updates take turns, so
  /// `make` may read the current state, but it must not use `ForEachBlock`.
  template <typename State, typename Make>
  void Update(const Make& make) {
    const std::lock_guard lock(update_mutex_);
    CheckWritable(State::kKind);
    Store(std::shared_ptr<const State>(make()));
  }

  /// A frozen resource never changes again, and is read without locks.
  bool frozen() const { return frozen_; }

 private:
  friend class Resources;

  std::shared_ptr<const void> Snapshot(std::string_view kind) const;
  void CheckKind(std::string_view kind) const;
  void CheckWritable(std::string_view kind) const;
  void Store(std::shared_ptr<const void> state);
  [[noreturn]] void FailUncreated() const;

  std::string_view kind_;
  std::string name_;
  bool frozen_ = false;
  std::shared_ptr<const void> state_;
  mutable BriefMutex state_mutex_;
  TurnMutex update_mutex_;
};

/// The resources of one session.
class Resources {
 public:
  /// A scalar of type resource. Equal arguments give the same resource.
  Tensor Handle(std::string_view kind, const std::string& container, const std::string& name);

  /// Freezes every resource so far but `except`. No run may be under way.
  void Freeze(const std::vector<const Resource*>& except);

 private:
  BriefMutex mutex_;
  std::map<std::tuple<std::string_view, std::string, std::string>, Resource> resources_;
};

/// The resource that a handle stands for.
Resource& ResourceOf(const Tensor& handle);

/// The resource that is a node's input 0, if it is known and frozen.
const Resource* FrozenResource(const NodeInfo& node);

/// The expansion of an op that only names a resource, with its attribute `container`.
Replacement ResolveHandle(Rewriter& rewriter, const NodeInfo& node, std::string_view kind,
                          const std::string& name);

}  // namespace coppice
