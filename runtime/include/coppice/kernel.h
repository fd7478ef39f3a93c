#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <span>
#include <string_view>

#include "coppice/function_ref.h"
#include "coppice/limits.h"
#include "coppice/tensor.h"

namespace coppice {

class Workspace;

/// A range of items that one thread works on.
struct Block {
  int64_t begin;
  int64_t end;
  /// Its position among the blocks. Merging results in this order keeps them deterministic.
  int64_t index;
  /// Below `RunContext::workers()`, and shared with no block that runs at the same time.
  int worker;
};

/// Memory, threads and limits for one piece of work. Allocate outside `ForEachBlock`'s body.
class COPPICE_API RunContext {
 public:
  explicit RunContext(Workspace& workspace) : workspace_(&workspace) {}

  const Limits& limits() const;

  /// Throws if the run was cancelled or is past its deadline. Call it in loops that may be long.
  void CheckInterrupt() const;

  /// Memory that lasts until the kernel returns, for `std::pmr` containers.
  std::pmr::memory_resource* scratch() const;

  /// Uninitialized memory that lasts until the kernel returns.
  template <typename T>
  std::span<T> Scratch(int64_t count) const {
    return {static_cast<T*>(AllocateScratch(count, sizeof(T))), static_cast<size_t>(count)};
  }

  /// Uninitialized memory that lasts as long as the run's outputs, for the bytes of strings.
  char* AllocateText(int64_t size) const;
  std::string_view CopyText(std::string_view text) const;

  /// How many blocks can run at once.
  int workers() const;

  /// Calls `body(Block)` for consecutive blocks of `block_size` items, on several threads if
  /// there are several blocks. If blocks fail, the error is that of the first.
  template <typename Body>
  void ForEachBlock(int64_t count, int64_t block_size, const Body& body) const {
    if (count > block_size) {
      RunBlocks(count, block_size, body);
    } else if (count > 0) {
      body(Block{0, count, 0, 0});
    }
  }

  /// A block size that is worth a thread's while, given the rough cost of one item.
  static constexpr int64_t BlockSize(double nanoseconds_per_item) {
    constexpr double kBlockNanoseconds = 50'000;
    return 1 + static_cast<int64_t>(kBlockNanoseconds / std::max(nanoseconds_per_item, 0.01));
  }
  static constexpr int64_t BlockCount(int64_t count, int64_t block_size) {
    return count / block_size + (count % block_size != 0 ? 1 : 0);
  }

 private:
  friend Workspace& WorkspaceOf(const RunContext& context);

  void* AllocateScratch(int64_t count, size_t element_size) const;
  void RunBlocks(int64_t count, int64_t block_size, FunctionRef<void(Block)> body) const;

  Workspace* workspace_;
};

/// What a kernel sees of one run of its node. Inputs have the declared types, but any shape.
class COPPICE_API Context : public RunContext {
 public:
  Context(Workspace& workspace, const Tensor* slots, std::span<const int> inputs, int first_output,
          int output_count)
      : RunContext(workspace),
        slots_(slots),
        inputs_(inputs),
        first_output_(first_output),
        output_count_(output_count) {}

  int input_count() const { return static_cast<int>(inputs_.size()); }
  const Tensor& input(int index) const { return slots_[inputs_[index]]; }
  int output_count() const { return output_count_; }

  /// Gives an output its shape and uninitialized elements.
  Tensor& Allocate(int output, const Shape& shape);
  template <Element T>
  std::span<T> Allocate(int output, const Shape& shape) {
    return Allocate(output, shape).mutable_values<T>();
  }

  /// Has an output share the elements of `source`: an input (the op then declares `kForwards`),
  /// or a tensor that the kernel keeps.
  void Forward(int output, const Tensor& source, const Shape& shape);
  void Forward(int output, const Tensor& source) { Forward(output, source, source.shape()); }

 private:
  friend class Workspace;

  const Tensor* slots_;
  std::span<const int> inputs_;
  int first_output_;
  int output_count_;
};

/// Computes a node's outputs. It is built once and then called from any number of threads.
using Kernel = std::function<void(Context&)>;

}  // namespace coppice
