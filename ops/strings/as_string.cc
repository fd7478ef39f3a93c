#include <charconv>
#include <cmath>
#include <limits>

#include "coppice/op.h"
#include "ops/common/copy.h"
#include "ops/common/rules.h"
#include "ops/strings/loops.h"
#include "runtime/values/dispatch.h"

namespace coppice {
namespace {

constexpr double kIntegerCost = 8;
constexpr double kFloatCost = 60;

/// One conversion of printf, without its locale. TensorFlow's `fill` is really printf's flag.
class Format {
 public:
  explicit Format(const NodeInfo& node) {
    const DType dtype = node.input(0).dtype;
    const bool scientific = node.attr<bool>("scientific");
    const bool shortest = node.attr<bool>("shortest");
    const int64_t precision = node.attr<int64_t>("precision");
    const int64_t width = node.attr<int64_t>("width");
    const auto& fill = node.attr<std::string>("fill");
    Require(IsFloat(dtype) || !(scientific || shortest || precision >= 0),
            "scientific, shortest and precision are for floats, got {}", dtype);
    Require(!(scientific && shortest), "scientific and shortest exclude each other");
    Require(fill.size() <= 1 && fill.find_first_not_of(" +-0#") == std::string::npos,
            "fill must be empty or one of ' ', '+', '-', '0' and '#', got {}", Quote(fill));
    Require(std::max(width, precision) <= kMostDigits, "width and precision must be at most {}",
            kMostDigits);
    if (scientific) style_ = std::chars_format::scientific;
    if (shortest) style_ = std::chars_format::general;
    if (precision >= 0) precision_ = static_cast<int>(precision);
    if (width >= 0) width_ = width;
    if (!fill.empty()) flag_ = fill[0];
  }

  // The most bytes that `Write` gives.
  size_t Bound(std::integral auto /*number*/) const { return std::max(width_, kIntegerSize); }
  size_t Bound(double number) const { return std::max(width_, DigitsBound(number) + 1); }
  size_t Bound(std::string_view text) const { return std::max(width_, text.size()); }

  template <std::integral T>
  char* Write(T number, char* start) const {
    char* digits = start;
    if constexpr (std::is_signed_v<T>) digits = WriteSign(number < 0, start);
    const auto bits = static_cast<uint64_t>(number);
    char* end = std::to_chars(digits, start + kIntegerSize, number > 0 ? bits : -bits).ptr;
    return Pad(start, digits, end);
  }

  char* Write(double number, char* start) const {
    char* digits = WriteSign(std::signbit(number), start);
    number = std::abs(number);
    if (!std::isfinite(number))
      return Pad(start, nullptr, AppendText(digits, std::isnan(number) ? "nan" : "inf"));
    char* end = flag_ == '#' ? WriteWithPoint(number, digits)
                             : WriteDigits(number, digits, style_, precision_);
    return Pad(start, digits, end);
  }

  char* Write(std::string_view text, char* start) const {
    return Pad(start, nullptr, AppendText(start, text));
  }

 private:
  static constexpr int64_t kMostDigits = 1 << 30;
  static constexpr size_t kIntegerSize = 20;

  size_t DigitsBound(double number) const {
    constexpr size_t kPointAndMore = 4;
    const size_t whole = std::abs(number) < 1e15 ? 16 : std::numeric_limits<double>::max_exponent10;
    return whole + kPointAndMore + precision_;
  }

  char* WriteSign(bool negative, char* out) const {
    if (negative || flag_ == '+' || flag_ == ' ') *out++ = negative ? '-' : flag_;
    return out;
  }

  char* WriteDigits(double number, char* out, std::chars_format style, int precision) const {
    return std::to_chars(out, out + DigitsBound(number), number, style, precision).ptr;
  }

  /// The flag '#' keeps the point and the trailing zeros.
  char* WriteWithPoint(double number, char* out) const {
    char* end = nullptr;
    if (style_ == std::chars_format::general) {
      const int decimals = std::max(precision_ - 1, 0);
      end = WriteDigits(number, out, std::chars_format::scientific, decimals);
      const char* sign = std::find(out, end, 'e') + 1;
      int exponent = 0;
      std::from_chars(*sign == '+' ? sign + 1 : sign, end, exponent);
      if (-4 <= exponent && exponent <= decimals)
        end = WriteDigits(number, out, std::chars_format::fixed, decimals - exponent);
    } else {
      end = WriteDigits(number, out, style_, precision_);
    }
    if (std::find(out, end, '.') != end) return end;
    *end = '.';
    std::rotate(std::find(out, end, 'e'), end, end + 1);
    return end + 1;
  }

  /// Widens the text from `start` to `end`. Zeros go in front of `digits`, unless that is null.
  char* Pad(char* start, char* digits, char* end) const {
    const size_t size = end - start;
    if (size >= width_) return end;
    const bool zeros = flag_ == '0' && digits != nullptr;
    char* gap = flag_ == '-' ? end : zeros ? digits : start;
    std::copy_backward(gap, end, start + width_);
    std::fill_n(gap, width_ - size, zeros ? '0' : ' ');
    return start + width_;
  }

  std::chars_format style_ = std::chars_format::fixed;
  int precision_ = 6;
  size_t width_ = 0;
  char flag_ = '\0';
};

/// What printf would be handed in place of a `T`.
template <typename T>
auto Promoted(T value) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return value;
  } else if constexpr (IsFloat(kDTypeOf<T>)) {
    return static_cast<double>(value);
  } else {
    return std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value};
  }
}

template <typename T>
void AsString(Context& context, const Format& format) {
  const auto values = context.input(0).values<T>();
  const auto texts = context.Allocate<std::string_view>(0, context.input(0).shape());
  if constexpr (std::is_same_v<T, bool>) {
    for (size_t i = 0; i < values.size(); ++i) texts[i] = values[i] ? "true" : "false";
  } else {
    WriteStrings(
        context, texts, IsFloat(kDTypeOf<T>) ? kFloatCost : kIntegerCost,
        [&](int64_t i) { return format.Bound(Promoted(values[i])); },
        [&](int64_t i, char* out) { return format.Write(Promoted(values[i]), out); });
  }
}

Kernel MakeAsString(const NodeInfo& node) {
  const auto run =
      Dispatch(AllTypes(), node.input(0).dtype, []<typename T>() { return &AsString<T>; });
  return [run, format = Format(node)](Context& context) { run(context, format); };
}

}  // namespace

void RegisterAsString(Registry& registry) {
  registry.Add({
      .name = "AsString",
      .summary = "Formats each element as printf would in the C locale, with `fill` as its flag.",
      .inputs = "input: T",
      .outputs = "output: string",
      .attrs = "T: type, precision: int = -1, scientific: bool = false, shortest: bool = false, "
               "width: int = -1, fill: string = ''",
      .cost = 2 * kIntegerCost,
      .shape = SameShape,
      .rows = RowsOfFirstInput,
      .kernel = MakeAsString,
  });
}

}  // namespace coppice
