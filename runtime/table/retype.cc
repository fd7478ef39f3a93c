#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "runtime/table/cell.h"
#include "runtime/table/column.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/elements.h"

namespace coppice {
namespace {

using Scalars = Numbers::And<Float16, bool>;
/// Holds every value of every integer type.
using WideInteger = __int128;

int64_t RowOfElement(const Value& value, int64_t element) {
  if (value.layout == Layout::kSparse)
    return value.structure[0].values<int64_t>()[element * value.structure[0].dim(1)];
  if (value.tensor.rank() == 0) return 0;
  int64_t item = element / value.tensor.shape().From(1).elements();
  for (auto level = value.structure.rbegin(); level != value.structure.rend(); ++level) {
    const auto splits = level->values<int64_t>();
    item = std::ranges::upper_bound(splits, item) - splits.begin() - 1;
  }
  return item;
}

template <typename Wanted>
Tensor CastNumbers(const Tensor& given) {
  Tensor cast(kDTypeOf<Wanted>, given.shape());
  Dispatch(Scalars(), given.dtype(), [&]<typename T>() {
    std::ranges::transform(given.values<T>(), cast.mutable_values<Wanted>().begin(),
                           [](T number) { return static_cast<Wanted>(number); });
  });
  return cast;
}

std::optional<WideInteger> WholeNumberAt(const Tensor& numbers, int64_t position) {
  if (IsFloat(numbers.dtype())) {
    const double number = NumberAt(numbers, position);
    if (std::abs(number) > 0x1p64 || std::trunc(number) != number) return std::nullopt;
    return static_cast<WideInteger>(number);
  }
  return Dispatch(Integers::And<bool>(), numbers.dtype(), [&]<typename T>() {
    return static_cast<WideInteger>(numbers.values<T>()[position]);
  });
}

bool StoreIfItFits(WideInteger number, Tensor& out, int64_t position) {
  return Dispatch(Integers::And<bool>(), out.dtype(), [&]<typename T>() {
    out.mutable_values<T>()[position] = static_cast<T>(number);
    return out.values<T>()[position] == number;
  });
}

class Retyper {
 public:
  Retyper(TypedColumn& column, const InputColumn& input)
      : column_(column), given_(column.value.tensor), input_(input), wanted_(input.type.dtype) {}

  Tensor Convert() {
    if (given_.dtype() == wanted_) return given_;
    if (given_.dtype() == DType::kString) return FromText();
    if (IsFloat(wanted_)) return ToFloats();
    for (int64_t i = 0; IsFloat(given_.dtype()) && i < given_.size(); ++i) {
      if (std::isnan(NumberAt(given_, i))) MarkMissing(i);
    }
    return wanted_ == DType::kString ? ToText() : ToIntegers();
  }

  /// A sparse or ragged input leaves out what is missing, and floats and strings can say it.
  void RefuseGaps() const {
    if (input_.type.layout != Layout::kDense || IsFloat(wanted_) || wanted_ == DType::kString)
      return;
    const auto gap = std::find(column_.missing.begin(), column_.missing.end(), true);
    if (gap != column_.missing.end()) Refuse(gap - column_.missing.begin(), "");
  }

 private:
  void MarkMissing(int64_t element) {
    column_.missing.resize(given_.size());
    column_.missing[element] = true;
  }

  [[noreturn]] void Refuse(int64_t element, std::string_view text) const {
    throw BadValue{RowOfElement(column_.value, element), 0, ExplainBadCell(text, {}, wanted_)};
  }

  Tensor FromText() {
    const CellFormat format;
    Tensor out(wanted_, given_.shape());
    for (int64_t i = 0; i < given_.size(); ++i) {
      const std::string_view text = given_.values<std::string_view>()[i];
      if (format.IsMissing(text, wanted_)) MarkMissing(i);
      if (!ParseCell(text, format, out, i) && !column_.IsMissing(i)) Refuse(i, text);
    }
    return out;
  }

  Tensor ToFloats() const {
    Tensor out =
        wanted_ == DType::kFloat32 ? CastNumbers<float>(given_) : CastNumbers<double>(given_);
    if (wanted_ == DType::kFloat16) {
      Tensor halves(wanted_, out.shape());
      std::ranges::transform(out.values<double>(), halves.mutable_values<Float16>().begin(),
                             [](double value) { return static_cast<Float16>(value); });
      out = halves;
    }
    return out;
  }

  Tensor ToIntegers() const {
    Tensor out(wanted_, given_.shape());
    for (int64_t i = 0; i < given_.size(); ++i) {
      if (column_.IsMissing(i)) continue;
      const std::optional<WideInteger> number = WholeNumberAt(given_, i);
      if (!number || !StoreIfItFits(*number, out, i)) Refuse(i, TextAt(given_, i));
    }
    return out;
  }

  Tensor ToText() const {
    std::vector<std::string> texts(given_.size());
    for (int64_t i = 0; i < given_.size(); ++i) {
      if (column_.IsMissing(i)) continue;
      if (given_.dtype() == DType::kBool) {
        texts[i] = input_.boolean_words[given_.values<bool>()[i] ? 1 : 0];
      } else {
        // Codes with gaps among them come as floats, and 100000 must not become "1e+05".
        const std::optional<WideInteger> whole = WholeNumberAt(given_, i);
        texts[i] = whole ? fmt::format("{}", *whole) : TextAt(given_, i);
      }
    }
    return Tensor::Of(texts, given_.shape());
  }

  TypedColumn& column_;
  const Tensor& given_;
  const InputColumn& input_;
  DType wanted_;
};

}  // namespace

TypedColumn Retype(TypedColumn column, const InputColumn& input) {
  Retyper retyper(column, input);
  Tensor converted = retyper.Convert();
  retyper.RefuseGaps();
  const DType given = std::exchange(column.value.tensor, converted).dtype();
  if (!IsFloat(given) && IsFloat(converted.dtype())) MarkGapsWithNan(column);
  return column;
}

}  // namespace coppice
