#include "runtime/fail.h"
#include "runtime/table/arrow/releasing.h"
#include "tools/rows/columnar/columnar.h"
#include "tools/rows/columnar/load_module.h"

namespace coppice {
namespace {

constexpr std::string_view kCannotWrite = "the results cannot be written";

}  // namespace

ColumnarWriter::ColumnarWriter(ArrowFormat format) : output_(LoadArrowModule().create(format)) {}

std::string ColumnarWriter::Write(const ArrowColumn& results, const KeptArrays& kept,
                                  std::span<const std::string> kept_names) {
  const auto schema = MakeReleasing<ArrowSchema>();
  const auto array = MakeReleasing<ArrowArray>();
  results.Export(schema.get());
  results.Export(array.get());
  return At(kCannotWrite, [&] { return output_->Write(kept, kept_names, {schema, array}); });
}

std::string ColumnarWriter::Finish() {
  return At(kCannotWrite, [&] { return output_->Finish(); });
}

}  // namespace coppice
