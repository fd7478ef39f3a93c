#include <cmath>
#include <utility>

#include "runtime/values/dispatch.h"
#include "tools/rows/rows.h"

namespace coppice {
namespace {

/// NumPy makes float64 and int64 arrays unless it is told otherwise.
Tensor ConvertNumbers(const Tensor& given, DType wanted) {
  const bool converts = IsNumeric(given.dtype()) &&
                        (IsFloat(wanted) || (IsInteger(wanted) && IsInteger(given.dtype())));
  if (given.dtype() == wanted || !converts) return given;
  std::vector<long double> wide(given.size());
  Dispatch(Numbers::And<Float16>(), given.dtype(),
           [&]<typename T>() { std::ranges::copy(given.values<T>(), wide.begin()); });
  Tensor converted(wanted, given.shape());
  Dispatch(Numbers::And<Float16>(), wanted, [&]<typename T>() {
    std::ranges::transform(wide, converted.mutable_values<T>().begin(), [](long double number) {
      if constexpr (std::is_integral_v<T>) {
        Require(std::numeric_limits<T>::min() <= number && number <= std::numeric_limits<T>::max(),
                "{} does not fit {}", number, kDTypeOf<T>);
      }
      return static_cast<T>(number);
    });
  });
  return converted;
}

class TensorReader : public RowReader {
 public:
  TensorReader(NamedValues values, bool convert, const ReadOptions& options)
      : values_(std::move(values)), convert_(convert), options_(options) {}

  bool Has(const std::string& name) override { return values_.contains(name); }
  const NamedValues* tensors() const override { return &values_; }

  std::vector<InputColumn> Describe(const std::vector<std::string>& /*expected*/) override {
    convert_ = true;
    std::vector<InputColumn> columns;
    for (const auto& [name, value] : values_) {
      columns.push_back({name,
                         {value.tensor.dtype() == DType::kString ? DType::kString : DType::kFloat32,
                          {Shape::kUnknown}}});
    }
    return columns;
  }

  void Start(std::vector<InputColumn> columns) override {
    batch_.emplace();
    for (const std::string& name : options_.keep) {
      if (!Has(name)) Fail("there is no {} to keep", Quote(name));
      batch_->kept.push_back(values_.at(name).tensor);
    }
    if (!convert_) batch_->values = values_;
    for (const InputColumn& column : columns) {
      if (convert_ && Has(column.name))
        batch_->values[column.name] = At(Quote(column.name), [&] { return Convert(column); });
    }
  }

  Loader Next() override {
    if (!batch_) return nullptr;
    return [batch = *std::exchange(batch_, std::nullopt)] { return batch; };
  }

 private:
  Value Convert(const InputColumn& column) const {
    Value value = values_.at(column.name);
    value.tensor = ConvertNumbers(value.tensor, column.type.dtype);
    const Shape& shape = column.type.shape;
    if (value.layout == Layout::kDense && value.tensor.rank() == 1 && shape.rank() == 2 &&
        shape[1] == 1) {
      value.tensor = value.tensor.Reshaped({value.tensor.size(), 1});
    }
    return value;
  }

  NamedValues values_;
  bool convert_;
  const ReadOptions& options_;
  std::optional<Batch> batch_;
};

}  // namespace

std::unique_ptr<RowReader> OpenTensors(NamedValues values, bool convert,
                                       const ReadOptions& options) {
  return std::make_unique<TensorReader>(std::move(values), convert, options);
}

}  // namespace coppice
