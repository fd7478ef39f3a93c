#pragma once

// Tables through Arrow's C interfaces, without Arrow's library. Columns are matched and converted
// as a file's are, and one that has its input's type and no nulls is not copied.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "coppice/fit.h"

// From <coppice/arrow_abi.h>, or from a header of Arrow's own.
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace coppice {

struct TableOptions {
  std::string signature = {};
  /// None means those that `Session::Predict` gives.
  std::vector<std::string> outputs = {};
  RunOptions run = {};
};

/// Takes over `rows`, even if it throws, and makes `results` a stream with a row for each of its
/// rows. The first batch runs now, and each other when it is asked for. The stream keeps the
/// session alive.
COPPICE_API void RunStream(const Session& session, ArrowArrayStream* rows,
                           ArrowArrayStream* results, const TableOptions& options = {});

/// The same for one record batch, which it only borrows. The caller releases the results.
COPPICE_API void RunBatch(const Session& session, const ArrowSchema& schema, const ArrowArray& rows,
                          ArrowSchema* result_schema, ArrowArray* results,
                          const TableOptions& options = {});

/// Rows for fitting the session's graph. `open` makes a new stream of the same rows for each pass.
COPPICE_API std::unique_ptr<Dataset> ArrowDataset(const Session& session,
                                                  std::function<void(ArrowArrayStream*)> open,
                                                  std::string signature = {});

}  // namespace coppice
