#include "coppice/kernel.h"

#include "runtime/run/workspace.h"

namespace coppice {

const Limits& RunContext::limits() const { return workspace_->run().limits; }

void RunContext::CheckInterrupt() const { workspace_->run().CheckInterrupt(); }

std::pmr::memory_resource* RunContext::scratch() const { return &workspace_->scratch(); }

void* RunContext::AllocateScratch(int64_t count, size_t element_size) const {
  return workspace_->scratch().Allocate(CheckedBytes(count, element_size), kAlignment);
}

char* RunContext::AllocateText(int64_t size) const {
  return reinterpret_cast<char*>(workspace_->run().text.Allocate(CheckedBytes(size, 1), 1));
}

std::string_view RunContext::CopyText(std::string_view text) const {
  char* copy = AllocateText(std::ssize(text));
  return {copy, text.copy(copy, text.size())};
}

int RunContext::workers() const {
  const ThreadPool* pool = workspace_->run().pool;
  return pool == nullptr ? 1 : pool->threads();
}

void RunContext::RunBlocks(int64_t count, int64_t block_size, FunctionRef<void(Block)> body) const {
  const int64_t blocks = BlockCount(count, block_size);
  std::atomic<int64_t> next = 0;
  FirstError error;
  const auto work = [&](int worker) {
    while (!error.failed()) {
      const int64_t index = next.fetch_add(1, std::memory_order_relaxed);
      if (index >= blocks) return;
      try {
        CheckInterrupt();
        const int64_t begin = index * block_size;
        body({begin, begin + std::min(block_size, count - begin), index, worker});
      } catch (...) {
        error.Record(index);
      }
    }
  };
  if (workers() == 1) {
    work(0);
  } else {
    workspace_->run().pool->RunWorkers(static_cast<int>(std::min<int64_t>(workers(), blocks)),
                                       work);
  }
  error.Rethrow();
}

Tensor& Context::Allocate(int output, const Shape& shape) {
  return WorkspaceOf(*this).Allocate(first_output_ + output, shape);
}

void Context::Forward(int output, const Tensor& source, const Shape& shape) {
  WorkspaceOf(*this).Forward(first_output_ + output, source, shape);
}

}  // namespace coppice
