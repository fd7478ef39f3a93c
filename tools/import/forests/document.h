#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace coppice {

/// A value in a model's JSON or UBJSON file, whose bytes must outlive it.
///
/// Nearly all of such a file is lists of numbers. They stay where they lie until they are asked
/// for, so an importer holds one tree at a time. A JSON library would also refuse the files: they
/// have bare NaN and Infinity, and XGBoost's have escapes of their own.
class Document {
 public:
  enum class Kind : uint8_t { kNull, kBool, kNumber, kString, kList, kObject };
  enum class Dialect : uint8_t {
    kJson,
    /// Here \u is plain text, unless it spells a control character.
    kXgboostJson,
    kUbjson,
  };

  static Document Parse(std::string_view bytes, Dialect dialect = Dialect::kJson);

  Kind kind() const { return kind_; }

  // Each of these throws an `Error` if the value is of another kind.

  const Document* Find(std::string_view key) const;
  const Document& operator[](std::string_view key) const;
  std::span<const Document> members() const;
  /// That of a member.
  std::string key() const;
  /// Refuses any other member as unsupported, since it might change an answer.
  void RequireKnown(std::initializer_list<std::string_view> keys) const;

  /// The items of a list of objects or lists.
  std::span<const Document> items() const;
  /// The items of any list.
  std::vector<Document> ReadItems() const;
  /// `T` is float, double or int32_t. True and false are 1 and 0.
  template <typename T>
  std::vector<T> Numbers() const;
  /// Those of a member, or none if it is absent.
  template <typename T>
  std::vector<T> Numbers(std::string_view key) const;

  double Number() const;
  int64_t Integer() const;
  int32_t SmallInteger() const;
  std::string String() const;
  /// A string, or else a JSON number or bool as it is written.
  std::string Text() const;

 private:
  friend class JsonScanner;
  friend class UbjsonScanner;

  void Expect(Kind kind) const;
  /// Calls `visit` with each item of a list that was left where it lies.
  template <typename Visit>
  void ForEachUnread(const Visit& visit) const;

  Kind kind_ = Kind::kNull;
  Dialect dialect_ = Dialect::kJson;
  /// UBJSON's letter for the type of a number, or of the numbers in a list.
  char marker_ = 0;
  std::string_view key_;
  /// The bytes of a number, a string or an unread list, without quotes or brackets.
  std::string_view bytes_;
  std::vector<Document> children_;
};

}  // namespace coppice
