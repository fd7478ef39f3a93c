#include "tools/rows/columnar/folder.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "runtime/fail.h"
#include "runtime/table/name_index.h"
#include "runtime/values/text.h"
#include "tools/rows/columnar/columnar.h"
#include "tools/rows/row_writer.h"
#include "tools/text/encodings.h"

namespace coppice {
namespace {

/// Writers leave marks, checksums and unfinished work under such names.
bool IsBookkeeping(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == name.npos);
}

/// Hive's own files have no extension, so one that has none is a part even if it is damaged.
bool IsPart(const std::filesystem::path& file) {
  const std::string extension = Lowercase(file.extension().string());
  if (extension.empty() || ColumnarFormatNamed(extension)) return true;
  return At(Printable(file.filename().string()),
            [&] { return ColumnarFormatOf(ByteStream(file, "").Peek(8)).has_value(); });
}

std::string WithoutPercentEscapes(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const char* const digits = text.begin() + i + 1;
    unsigned char byte = 0;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

std::vector<ConstantColumn> PartitionOf(const std::filesystem::path& name) {
  std::vector<ConstantColumn> partition;
  for (const std::string folder : name.parent_path()) {
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == std::string::npos) continue;
    const std::string key = WithoutPercentEscapes(folder.substr(0, equals));
    const std::string text = WithoutPercentEscapes(folder.substr(equals + 1));
    Require(IsUtf8(key) && IsUtf8(text), "the name of the folder {} is not UTF-8", Quote(folder));
    partition.push_back({key, text});
    if (text == "__HIVE_DEFAULT_PARTITION__") partition.back().text.reset();
  }
  return partition;
}

/// "007" is not, as it would not be written back the same.
bool IsPlainInteger(const std::string& text) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text;
}

/// A key holds integers if all its values are, and otherwise text.
void SettlePartitionTypes(std::vector<FolderPart>& parts) {
  const FolderPart& first = parts[0];
  for (const FolderPart& part : parts) {
    if (!std::ranges::equal(part.partition, first.partition, {}, &ConstantColumn::name,
                            &ConstantColumn::name))
      Fail("{} is partitioned by {}, but {} by {}", Printable(first.name),
           QuoteNames(first.partition), Printable(part.name), QuoteNames(part.partition));
  }
  for (size_t key = 0; key < first.partition.size(); ++key) {
    const bool is_integer = std::ranges::all_of(parts, [&](const FolderPart& part) {
      return !part.partition[key].text || IsPlainInteger(*part.partition[key].text);
    });
    for (FolderPart& part : parts) part.partition[key].is_integer = is_integer;
  }
}

}  // namespace

std::vector<FolderPart> ListParts(const std::string& folder, const Note& note) {
  namespace fs = std::filesystem;
  std::vector<FolderPart> parts;
  std::vector<std::string> others;
  for (fs::recursive_directory_iterator entry(folder,
                                              fs::directory_options::follow_directory_symlink);
       entry != end(entry); ++entry) {
    const std::string own_name = entry->path().filename();
    if (own_name == "_delta_log" || own_name == ".hoodie" || own_name.ends_with(".metadata.json")) {
      Fail(ErrorCode::kUnsupported,
           "this is a Delta, Hudi or Iceberg table, whose files also hold rows that were deleted: "
           "export it as plain Parquet");
    }
    const fs::path name = entry->path().lexically_relative(folder);
    if (IsBookkeeping(own_name)) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      if (!entry->is_other() && IsPart(entry->path())) {
        parts.push_back({entry->path(), name, PartitionOf(name)});
      } else {
        others.push_back(name);
      }
    }
  }
  Require(!parts.empty(), "this is a folder with no Parquet or Arrow files in it");
  std::ranges::sort(others);
  if (!others.empty()) note("left out, as not Parquet or Arrow: " + ListNames(others));
  std::ranges::sort(parts, {}, &FolderPart::name);
  SettlePartitionTypes(parts);
  return parts;
}

}  // namespace coppice
