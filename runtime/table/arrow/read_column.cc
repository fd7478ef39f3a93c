// Reads a column through Arrow's C data interface, where a type is a short format string:
//
//   n            nulls alone              u U vu    text, by 32-bit offsets, 64-bit ones or views
//   b            bits                     z Z vz    bytes, in the same three ways
//   i l f g ...  numbers (formats.h)      w:N       N bytes
//   d:P,S[,B]    decimals of B bits       +l +L     lists, by 32-bit or 64-bit offsets
//   tdD tdm      dates                    +vl +vL   lists, each with an offset and a size
//   tsU:ZONE     timestamps in unit U     +w:N      lists of N
//   +s           a struct: the table      +r        runs of equal values

#include "runtime/table/arrow/read_column.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "coppice/function_ref.h"
#include "runtime/table/arrow/decimal.h"
#include "runtime/table/arrow/formats.h"
#include "runtime/table/batches.h"
#include "runtime/values/dates.h"
#include "runtime/values/dispatch.h"
#include "runtime/values/text.h"

namespace coppice {
namespace {

/// The elements of an array that are wanted: a run of them, or any in any order. Dictionaries,
/// run ends and lists each turn a selection of their own elements into one of their child's.
struct Selection {
  static constexpr int64_t kNull = -1;

  static Selection Of(std::vector<int64_t> picks) {
    return {0, std::ssize(picks), std::move(picks)};
  }
  bool is_run() const { return picks.empty(); }
  int64_t operator[](int64_t i) const { return is_run() ? first + i : picks[i]; }

  int64_t first = 0;
  int64_t size = 0;
  /// If there are any, these are the elements, and `kNull` stands for a null.
  std::vector<int64_t> picks = {};
};

bool IsList(std::string_view format) {
  return format == "+l" || format == "+L" || format == "+vl" || format == "+vL" ||
         format.starts_with("+w:");
}

bool IsText(std::string_view format) {
  return format == "u" || format == "U" || format == "vu" || format == "z" || format == "Z" ||
         format == "vz" || format.starts_with("w:");
}

/// A date or a timestamp. One with a zone counts from midnight in UTC, so the zone can be ignored.
bool IsMoment(std::string_view format) {
  return format == "tdD" || format == "tdm" ||
         (format.starts_with("ts") && format.find_first_of("smun", 2) == 2);
}

/// `unit` is Arrow's letter for days (D), seconds (s), or milli-, micro- or nanoseconds (m, u, n).
/// What is outside the calendar stays a count, which reads as no date.
std::string MomentText(int64_t count, char unit) {
  int64_t micros_per_count = 1;
  if (unit == 'D') micros_per_count = kMicrosPerDay;
  if (unit == 's') micros_per_count = kMicrosPerSecond;
  if (unit == 'm') micros_per_count = 1000;
  // Before 1970 too, nanoseconds round down.
  if (unit == 'n') count = count / 1000 - (count % 1000 < 0 ? 1 : 0);
  if (!IsInCalendar(static_cast<double>(count) * static_cast<double>(micros_per_count)))
    return fmt::format("1970 + {}", count);
  DateBuffer buffer;
  return std::string(WriteDate(count * micros_per_count, buffer));
}

bool IsTimeOfDay(std::string_view format) {
  return format == "tts" || format == "ttm" || format == "ttu" || format == "ttn";
}

/// "07:08:09" and any fraction: what follows the date in the text of a moment on the first day.
std::string TimeOfDayText(int64_t count, char unit) {
  const std::string moment = MomentText(count, unit);
  constexpr std::string_view kFirstDay = "1970-01-01";
  if (!moment.starts_with(kFirstDay)) return fmt::format("midnight + {}", count);
  return moment == kFirstDay ? "00:00:00" : moment.substr(kFirstDay.size() + 1);
}

/// The numbers after the colon of a format such as "d:9,2".
std::vector<int> ParametersOf(std::string_view format) {
  std::vector<int> parameters;
  for (const std::string_view digits : Split(format.substr(format.find(':') + 1), ',')) {
    const auto parsed = std::from_chars(digits.begin(), digits.end(), parameters.emplace_back());
    if (parsed.ec != std::errc()) Fail("{} is not an Arrow type", Quote(format));
  }
  if (parameters.empty()) Fail("{} is not an Arrow type", Quote(format));
  return parameters;
}

class ArrayReader {
 public:
  ArrayReader(const ArrowSchema& schema, const ArrowArray& array,
              const std::shared_ptr<const void>& owner)
      : schema_(schema), array_(array), format_(schema.format), owner_(owner) {}

  TypedColumn Read(const Selection& wanted) const {
    const bool fits = wanted.is_run()
                          ? wanted.size == 0 || (wanted.first >= 0 && wanted.size > 0 &&
                                                 wanted.first + wanted.size <= array_.length)
                          : std::ranges::max(wanted.picks) < array_.length;
    Require(fits, "an Arrow array refers to more than its {} elements", array_.length);
    if (format_ == "n") return Nulls(wanted.size);
    if (format_ == "+r") return Child(1).Read(FindRuns(wanted));
    if (schema_.dictionary != nullptr) return Decode(wanted);
    if (IsList(format_)) return Lists(wanted);
    if (IsText(format_)) return Texts(wanted);
    if (format_.starts_with("d:")) return Decimals(wanted);
    if (IsMoment(format_)) return Moments(wanted);
    if (IsTimeOfDay(format_)) return TimesOfDay(wanted);
    if (format_ == "b")
      return Gather<bool>(wanted, [&](int64_t element) { return Bit(kValues, element); });
    const DType dtype = TypeOfArrowLetter(format_);
    if (dtype == DType::kNone)
      Fail(ErrorCode::kUnsupported,
           "the Arrow type {} is not supported: cast it to a number or a string", Quote(format_));
    return FixedWidth(wanted, dtype);
  }

  /// A column of a table. It is null wherever the table's whole row is.
  TypedColumn ReadField(size_t place) const {
    Selection rows = {array_.offset, array_.length};
    if (HasNulls()) {
      rows.picks = RowRange(rows.first, rows.first + rows.size);
      for (int64_t row = 0; row < rows.size; ++row) {
        if (IsNull(row)) rows.picks[row] = Selection::kNull;
      }
    }
    return Child(static_cast<int64_t>(place)).Read(rows);
  }

 private:
  // Buffer 0 has a bit for each element that is not null. The next holds values, or the offsets of
  // strings and lists, whose bytes or sizes follow.
  static constexpr int64_t kValidity = 0;
  static constexpr int64_t kValues = 1;
  static constexpr int64_t kData = 2;

  ArrayReader Child(int64_t index) const {
    Require(index < schema_.n_children && index < array_.n_children,
            "an Arrow array of type {} lacks a child", Quote(format_));
    return {*schema_.children[index], *array_.children[index], owner_};
  }

  const char* Buffer(int64_t index) const {
    Require(0 <= index && index < array_.n_buffers, "an Arrow array of type {} lacks a buffer",
            format_);
    return static_cast<const char*>(array_.buffers[index]);
  }
  const char* Address(int64_t buffer, int64_t element, size_t size) const {
    return Buffer(buffer) + (array_.offset + element) * size;
  }
  /// Buffers need not be aligned.
  template <typename T>
  T Load(int64_t buffer, int64_t element) const {
    T value;
    std::memcpy(&value, Address(buffer, element, sizeof(T)), sizeof(T));
    return value;
  }
  bool Bit(int64_t buffer, int64_t element) const {
    const int64_t bit = array_.offset + element;
    return ((Buffer(buffer)[bit / 8] >> (bit % 8)) & 1) != 0;
  }
  int64_t Offset(int64_t buffer, int64_t element) const {
    const bool is_large = format_.back() == 'U' || format_.back() == 'Z' || format_.back() == 'L';
    return is_large ? Load<int64_t>(buffer, element) : Load<int32_t>(buffer, element);
  }
  int64_t IntegerAt(int64_t element) const {
    return Dispatch(Integers(), TypeOfArrowLetter(format_),
                    [&]<typename T>() { return static_cast<int64_t>(Load<T>(kValues, element)); });
  }

  /// A count of -1 means that the producer has not counted them.
  bool HasNulls() const { return array_.null_count != 0 && Buffer(kValidity) != nullptr; }
  bool IsNull(int64_t element) const {
    return element == Selection::kNull || (HasNulls() && !Bit(kValidity, element));
  }

  static TypedColumn Nulls(int64_t count) {
    return {Tensor::Of(std::vector(count, std::nan(""))), std::vector(count, true)};
  }

  template <typename T, typename ElementAt>
  TypedColumn Gather(const Selection& wanted, const ElementAt& element_at,
                     DType dtype = kDTypeOf<T>) const {
    TypedColumn column{Tensor(dtype, {wanted.size})};
    T* const out = MutableElementsAs<T>(column.value.tensor);
    for (int64_t i = 0; i < wanted.size; ++i) {
      if (IsNull(wanted[i])) {
        column.missing.resize(wanted.size);
        column.missing[i] = true;
      } else {
        out[i] = element_at(wanted[i]);
      }
    }
    return column;
  }

  /// Copies all the elements, and then visits only the nulls.
  TypedColumn RunWithNulls(const Selection& run, DType dtype) const {
    TypedColumn column{Tensor(dtype, {run.size})};
    Tensor& values = column.value.tensor;
    std::memcpy(values.mutable_data(), Address(kValues, run.first, SizeOf(dtype)),
                values.byte_size());
    const int64_t first_bit = array_.offset + run.first;
    const int64_t end_bit = first_bit + run.size;
    const char* const validity = Buffer(kValidity);
    const Tensor gap = GapOf(dtype);
    DispatchBySize(dtype, [&]<typename T>() {
      for (int64_t bit = first_bit / 64 * 64; bit < end_bit; bit += 64) {
        uint64_t valid = 0;
        std::memcpy(&valid, validity + bit / 8, std::min<int64_t>(8, (end_bit - bit + 7) / 8));
        for (uint64_t nulls = ~valid; nulls != 0; nulls &= nulls - 1) {
          const int64_t i = bit + std::countr_zero(nulls) - first_bit;
          if (i < 0 || i >= run.size) continue;
          if (column.missing.empty()) column.missing.resize(run.size);
          column.missing[i] = true;
          MutableElementsAs<T>(values)[i] = *ElementsAs<T>(gap);
        }
      }
    });
    return column;
  }

  /// One missing element.
  static Tensor GapOf(DType dtype) {
    TypedColumn gap{Tensor(dtype, {1}), {true}};
    if (IsFloat(dtype)) MarkGapsWithNan(gap);
    return gap.value.tensor;
  }

  TypedColumn FixedWidth(const Selection& wanted, DType dtype) const {
    if (wanted.is_run() && wanted.size > 0 && !HasNulls()) {
      const char* const start = Address(kValues, wanted.first, SizeOf(dtype));
      if (reinterpret_cast<uintptr_t>(start) % SizeOf(dtype) == 0)
        return {Tensor::Borrow(dtype, {wanted.size}, start, owner_)};
    }
    if (wanted.is_run() && wanted.size > 0 && HasNulls()) return RunWithNulls(wanted, dtype);
    TypedColumn column = DispatchBySize(dtype, [&]<typename T>() {
      return Gather<T>(wanted, [&](int64_t element) { return Load<T>(kValues, element); }, dtype);
    });
    if (IsFloat(dtype)) MarkGapsWithNan(column);
    return column;
  }

  std::string_view TextOf(int64_t element, int64_t fixed_size) const {
    if (format_[0] == 'w')
      return {Address(kValues, element, fixed_size), static_cast<size_t>(fixed_size)};
    if (format_[0] != 'v') {
      const int64_t start = Offset(kValues, element);
      return {Buffer(kData) + start, static_cast<size_t>(Offset(kValues, element + 1) - start)};
    }
    // A view holds a short string itself, in place of the three fields that find a long one.
    struct View {
      int32_t size;
      int32_t prefix;
      int32_t buffer;
      int32_t offset;
    };
    constexpr int32_t kLongestInline = sizeof(View) - sizeof(View::size);
    const auto view = Load<View>(kValues, element);
    return {view.size <= kLongestInline
                ? Address(kValues, element, sizeof(View)) + sizeof(View::size)
                : Buffer(kData + view.buffer) + view.offset,
            static_cast<size_t>(view.size)};
  }

  /// The bytes stay where they are, so the result keeps both its views and the array alive.
  TypedColumn Texts(const Selection& wanted) const {
    const int64_t fixed_size = format_[0] == 'w' ? ParametersOf(format_)[0] : 0;
    TypedColumn column = Gather<std::string_view>(
        wanted, [&](int64_t element) { return TextOf(element, fixed_size); });
    const auto held = std::make_shared<std::pair<Tensor, std::shared_ptr<const void>>>(
        column.value.tensor, owner_);
    column.value = Tensor::Borrow(DType::kString, {wanted.size}, held->first.data(), held);
    return column;
  }

  TypedColumn Decimals(const Selection& wanted) const {
    // The precision, the scale and the bits, which may be left out.
    std::vector<int> parameters = ParametersOf(format_);
    parameters.resize(3, 128);
    const int scale = parameters[1];
    const int bits = parameters[2];
    constexpr int kMostDigits = 77;
    Require(
        std::abs(scale) <= kMostDigits && (bits == 32 || bits == 64 || bits == 128 || bits == 256),
        "{} is not an Arrow type", Quote(format_));
    const size_t size = bits / 8;
    return Spelled(wanted, [&](int64_t element) {
      return DecimalText(std::as_bytes(std::span(Address(kValues, element, size), size)), scale);
    });
  }

  TypedColumn Moments(const Selection& wanted) const {
    const char unit = format_[2];
    return Spelled(wanted, [&](int64_t element) {
      return MomentText(
          unit == 'D' ? Load<int32_t>(kValues, element) : Load<int64_t>(kValues, element), unit);
    });
  }

  TypedColumn TimesOfDay(const Selection& wanted) const {
    const char unit = format_[2];
    const bool is_narrow = unit == 's' || unit == 'm';
    return Spelled(wanted, [&](int64_t element) {
      return TimeOfDayText(
          is_narrow ? Load<int32_t>(kValues, element) : Load<int64_t>(kValues, element), unit);
    });
  }

  /// For the types that tensors lack, which go on as a file's cells would.
  TypedColumn Spelled(const Selection& wanted, FunctionRef<std::string(int64_t)> text_of) const {
    std::vector<std::string> texts;
    texts.reserve(wanted.size);
    TypedColumn column = Gather<std::string_view>(wanted, [&](int64_t element) -> std::string_view {
      return texts.emplace_back(text_of(element));
    });
    column.value = column.value.tensor.Copy();
    return column;
  }

  /// The array holds places in its dictionary, which holds the values.
  TypedColumn Decode(const Selection& wanted) const {
    Require(array_.dictionary != nullptr, "an Arrow array lacks its dictionary");
    std::vector<int64_t> codes(wanted.size, Selection::kNull);
    for (int64_t i = 0; i < wanted.size; ++i) {
      if (IsNull(wanted[i])) continue;
      codes[i] = IntegerAt(wanted[i]);
      Require(codes[i] >= 0, "{} is not a place in an Arrow dictionary", codes[i]);
    }
    return ArrayReader(*schema_.dictionary, *array_.dictionary, owner_)
        .Read(Selection::Of(std::move(codes)));
  }

  /// The run that each element is in. Child 0 has where each run ends, and child 1 its value.
  Selection FindRuns(const Selection& wanted) const {
    const ArrayReader ends_reader = Child(0);
    std::vector<int64_t> ends(ends_reader.array_.length);
    for (int64_t run = 0; run < std::ssize(ends); ++run) ends[run] = ends_reader.IntegerAt(run);
    std::vector<int64_t> runs(wanted.size, Selection::kNull);
    for (int64_t i = 0; i < wanted.size; ++i) {
      if (wanted[i] != Selection::kNull)
        runs[i] = std::ranges::upper_bound(ends, array_.offset + wanted[i]) - ends.begin();
    }
    return Selection::Of(std::move(runs));
  }

  /// Where a list's items start in the child, and how many they are.
  std::pair<int64_t, int64_t> ItemsOf(int64_t element, std::optional<int64_t> width) const {
    if (width) return {(array_.offset + element) * *width, *width};
    const int64_t start = Offset(kValues, element);
    return {start,
            format_[1] == 'v' ? Offset(kData, element) : Offset(kValues, element + 1) - start};
  }

  TypedColumn Lists(const Selection& wanted) const {
    const std::optional<int64_t> width =
        format_[1] == 'w' ? std::optional<int64_t>(ParametersOf(format_)[0]) : std::nullopt;
    const ArrayReader child = Child(0);
    // The items stay a run, and so need no copy, for as long as each list follows the last.
    Selection items;
    std::vector<int64_t> splits = {0};
    bool has_null = false;
    for (int64_t i = 0; i < wanted.size; ++i) {
      const bool is_null = IsNull(wanted[i]);
      has_null = has_null || is_null;
      // A null list is read as one null item, unless it would hold lists: then it is empty.
      const auto [start, count] =
          is_null ? std::pair<int64_t, int64_t>(Selection::kNull, IsList(child.format_) ? 0 : 1)
                  : ItemsOf(wanted[i], width);
      Require(is_null || (start >= 0 && count >= 0 && count <= child.array_.length),
              "an Arrow list has a wrong offset");
      if (items.size == 0) items.first = start;
      if (count > 0 && (is_null || !items.is_run() || start != items.first + items.size)) {
        if (items.is_run()) items.picks = RowRange(items.first, items.first + items.size);
        for (int64_t k = 0; k < count; ++k) items.picks.push_back(start + k);
      }
      splits.push_back(items.size += count);
    }

    // Lists of one width add a dimension to their items. Any others make them ragged.
    TypedColumn column = child.Read(items);
    Value& value = column.value;
    if (width && !has_null && value.layout == Layout::kDense) {
      value.tensor =
          value.tensor.Reshaped(value.tensor.shape().With(0, *width).WithInserted(0, wanted.size));
    } else {
      value.layout = Layout::kRagged;
      value.structure.insert(value.structure.begin(), Tensor::Of(splits));
    }
    return column;
  }

  const ArrowSchema& schema_;
  const ArrowArray& array_;
  std::string_view format_;
  const std::shared_ptr<const void>& owner_;
};

}  // namespace

DType ElementTypeOf(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  if (schema.dictionary != nullptr) return ElementTypeOf(*schema.dictionary);
  if ((IsList(format) || format == "+r") && schema.n_children > 0)
    return ElementTypeOf(*schema.children[schema.n_children - 1]);
  if (format == "n" || format.starts_with("d:")) return DType::kFloat64;
  return IsText(format) || IsMoment(format) || IsTimeOfDay(format) ? DType::kString
                                                                   : TypeOfArrowLetter(format);
}

TypedColumn ReadArrowColumn(const ArrowSchema& schema, const ArrowArray& batch, size_t place,
                            const std::shared_ptr<const void>& owner) {
  return ArrayReader(schema, batch, owner).ReadField(place);
}

}  // namespace coppice
