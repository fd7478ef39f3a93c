#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coppice/arrow_abi.h"
#include "runtime/table/arrow/kept_arrays.h"

// The module that holds Apache Arrow's libraries, which take longer to load than most runs do.
// It knows file formats and nothing of graphs. Rows cross in Arrow's C structures, and a failure is
// an `Error` in Arrow's own words.

namespace coppice {

enum class ArrowFormat : uint8_t { kParquet, kIpcFile, kIpcStream };

struct ArrowSource {
  ArrowFormat format = ArrowFormat::kParquet;
  /// A file is read from its path, or without one from `bytes`, which must outlive the input.
  std::string path = {};
  std::string_view bytes = {};
  /// A stream is read from this, which gives fewer than `size` bytes only at the end.
  std::function<size_t(char* out, size_t size)> read = nullptr;
  /// What decoding may take for one batch or, if they are `all_held`, for all of them.
  int64_t max_bytes = 0;
  bool all_held = false;
  /// Calls `work`, which does not throw, with each number below `count`, on any of the host's
  /// threads.
  std::function<void(int count, const std::function<void(int)>& work)> for_each = nullptr;
};

/// A column with one value, or a null, for all the rows of a file.
struct ConstantColumn {
  std::string name;
  std::optional<std::string> text;
  bool is_integer = false;
};

/// It must outlive the stream that it exports, and that stream's batches.
class ArrowInput {
 public:
  virtual ~ArrowInput() = default;

  virtual void ExportSchema(ArrowSchema* out) const = 0;
  /// A stream of those columns and then the constants, in one or more validated batches. Where
  /// batches end does not depend on the columns. Call it once.
  virtual void ExportRows(const std::vector<int>& columns,
                          const std::vector<ConstantColumn>& constants, ArrowArrayStream* out) = 0;
  /// How much of a file has been read, from 0 to 1.
  virtual double progress() const = 0;
};

/// Each call returns the next bytes of the file, which may be none.
class ArrowOutput {
 public:
  virtual ~ArrowOutput() = default;

  /// Writes the kept columns, and after them those of `results`.
  virtual std::string Write(const KeptArrays& kept, std::span<const std::string> kept_names,
                            const SharedRecords& results) = 0;
  /// There must have been a batch, if only one with no rows.
  virtual std::string Finish() = 0;
};

struct ArrowModule {
  std::unique_ptr<ArrowInput> (*open)(ArrowSource source);
  std::unique_ptr<ArrowOutput> (*create)(ArrowFormat format);
};

/// The module's one export, an `ArrowModule`. Its number changes with this header.
inline constexpr const char* kArrowModuleSymbol = "coppice_arrow_module_2";

}  // namespace coppice
