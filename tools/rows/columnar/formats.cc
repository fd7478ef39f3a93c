#include "tools/rows/columnar/columnar.h"

namespace coppice {

std::optional<ArrowFormat> ColumnarFormatOf(std::string_view start) {
  using namespace std::string_view_literals;
  // The byte after Parquet's mark starts a Thrift structure, and no column's name in a CSV file.
  if (start.starts_with("PAR1\x15")) return ArrowFormat::kParquet;
  if (start.starts_with("ARROW1\0\0"sv)) return ArrowFormat::kIpcFile;
  if (start.starts_with("\xFF\xFF\xFF\xFF")) return ArrowFormat::kIpcStream;
  return std::nullopt;
}

std::optional<ArrowFormat> ColumnarFormatNamed(std::string_view extension) {
  if (extension == ".parquet" || extension == ".parq" || extension == ".pq")
    return ArrowFormat::kParquet;
  if (extension == ".arrow" || extension == ".feather" || extension == ".ipc")
    return ArrowFormat::kIpcFile;
  if (extension == ".arrows") return ArrowFormat::kIpcStream;
  return std::nullopt;
}

}  // namespace coppice
