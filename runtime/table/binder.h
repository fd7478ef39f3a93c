#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/table/placement.h"
#include "runtime/table/typed_table.h"

namespace coppice {

/// Makes inputs of the batches of a table whose columns have types. Any thread may use it.
class Binder {
 public:
  Binder(Header header, std::vector<InputColumn> inputs, std::span<const std::string> keep,
         const Note& note);

  const ColumnPlaces& places() const { return places_; }

  /// Throws `BadValue`, with a cause that starts with the column.
  NamedValues Bind(const ColumnBatch& given) const;
  NamedValues BindNoRows() const;

  /// One column as it is. An error names it.
  TypedColumn Read(const ColumnBatch& given, size_t place) const;

 private:
  std::string Describe(size_t place) const;
  void LeaveOutAbsent(NamedValues& values) const;

  Header header_;
  std::vector<InputColumn> inputs_;
  ColumnPlaces places_;
};

}  // namespace coppice
