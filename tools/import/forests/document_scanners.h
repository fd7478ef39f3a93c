#pragma once

#include <string>
#include <string_view>

#include "tools/import/forests/document.h"

namespace coppice {

/// Reading and freeing a document recurse as deep as it nests.
inline constexpr int kMostDocumentDepth = 200;

/// Finds where the values of a JSON text lie.
class JsonScanner {
 public:
  JsonScanner(std::string_view text, Document::Dialect dialect) : text_(text), dialect_(dialect) {}

  Document ReadWhole();
  /// For the text between a list's brackets. Returns false at its end.
  bool ReadItem(Document& item);

  static std::string Unescape(std::string_view text, Document::Dialect dialect);

 private:
  void ReadValue(Document& value, int depth);
  void ReadChildren(Document& parent, char end, int depth);
  bool SkipPlainList(Document& list);
  std::string_view ReadQuoted();
  char Peek();
  void Take(char wanted);
  [[noreturn]] void FailHere(std::string_view wanted) const;

  std::string_view text_;
  Document::Dialect dialect_;
  size_t position_ = 0;
};

/// Does the same for UBJSON, the binary form that XGBoost writes.
class UbjsonScanner {
 public:
  explicit UbjsonScanner(std::string_view bytes) : rest_(bytes) {}

  Document ReadWhole();

  /// The bytes of a number of that type, or 0 if it is not that of a number.
  static size_t SizeOf(char marker);
  static int64_t Integer(char marker, const char* bytes);
  static double Number(char marker, const char* bytes);

 private:
  void ReadValue(Document& value, int depth);
  void ReadChildren(Document& parent, char end, int depth);
  size_t ReadCount();
  std::string_view Take(size_t size);
  bool TakeIf(char marker);

  std::string_view rest_;
};

}  // namespace coppice
