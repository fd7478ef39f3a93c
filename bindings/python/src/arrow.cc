#include "bindings/python/src/arrow.h"

#include <cmath>
#include <cstring>
#include <memory>

#include "runtime/values/dispatch.h"

namespace coppice::python {
namespace {

// The layouts that the Arrow C data interface fixes.

struct Schema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t child_count;
  Schema** children;
  Schema* dictionary;
  void (*release)(Schema*);
  void* producer_data;
};

struct Array {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t buffer_count;
  int64_t child_count;
  const void** buffers;
  Array** children;
  Array* dictionary;
  void (*release)(Array*);
  void* producer_data;
};

struct Stream {
  int (*get_schema)(Stream*, Schema*);
  int (*get_next)(Stream*, Array*);
  const char* (*get_last_error)(Stream*);
  void (*release)(Stream*);
  void* producer_data;
};

template <typename T>
std::shared_ptr<T> MakeReleasing() {
  return {new T{}, [](T* owned) {
            if (owned->release != nullptr) owned->release(owned);
            delete owned;
          }};
}

/// Some rows of an array.
class Slice {
 public:
  Slice(const Schema& schema, const Array& array, int64_t first, int64_t rows,
        const std::shared_ptr<Array>& owner)
      : schema_(schema),
        array_(array),
        format_(schema.format),
        first_(array.offset + first),
        rows_(rows),
        owner_(owner) {}

  Value Read() const {
    if (schema_.dictionary != nullptr) return Decode();
    if (format_ == "+l" || format_ == "+L" || format_.starts_with("+w:")) return Lists();
    if (format_ == "n") return Gather<double>([](int64_t /*row*/) { return 0.0; });
    if (format_ == "b") return Numbers<bool>([&](int64_t row) { return Bit(1, row); });
    if (format_ == "vu" || format_ == "vz")
      return Gather<std::string_view>([&](int64_t row) { return View(row); });
    if (format_ == "u" || format_ == "U" || format_ == "z" || format_ == "Z") {
      return Gather<std::string_view>([&](int64_t row) {
        return std::string_view(Buffer<char>(2) + Offset(row), Offset(row + 1) - Offset(row));
      });
    }
    return Dispatch(coppice::Numbers::And<Float16>(), NumericType(), [&]<typename T>() {
      if (array_.null_count == 0)
        return Tensor::Borrow(kDTypeOf<T>, {rows_}, Buffer<T>(1) + first_, owner_);
      return Numbers<T>([&](int64_t row) { return Buffer<T>(1)[first_ + row]; });
    });
  }

 private:
  template <typename T>
  const T* Buffer(int64_t index) const {
    return static_cast<const T*>(array_.buffers[index]);
  }
  bool Bit(int64_t buffer, int64_t row) const {
    return (Buffer<uint8_t>(buffer)[(first_ + row) / 8] >> (first_ + row) % 8 & 1) != 0;
  }
  bool IsNull(int64_t row) const {
    return format_ == "n" ||
           (array_.null_count != 0 && array_.buffers[0] != nullptr && !Bit(0, row));
  }

  /// The formats with 64-bit offsets end in a capital.
  int64_t Offset(int64_t row) const {
    return format_.back() <= 'Z' ? Buffer<int64_t>(1)[first_ + row]
                                 : Buffer<int32_t>(1)[first_ + row];
  }

  /// A size, and then either the bytes or a prefix, a buffer and an offset in that.
  std::string_view View(int64_t row) const {
    constexpr int32_t kLongestInline = 12;
    const int32_t* view = Buffer<int32_t>(1) + 4 * (first_ + row);
    return {view[0] <= kLongestInline ? reinterpret_cast<const char*>(view + 1)
                                      : Buffer<char>(2 + view[2]) + view[3],
            static_cast<size_t>(view[0])};
  }

  DType NumericType() const {
    // In the order of `DType`, from int8 on.
    const size_t place = format_.size() == 1 ? std::string_view("csilCSILefg").find(format_[0])
                                             : std::string_view::npos;
    if (place == std::string_view::npos)
      Fail(ErrorCode::kUnsupported,
           "the Arrow type {} is not supported: cast it to a number or a string", Quote(format_));
    return static_cast<DType>(static_cast<size_t>(DType::kInt8) + place);
  }

  /// Strings stay where they are, so the tensor keeps the array alive too.
  template <typename T, typename At>
  Tensor Gather(const At& at) const {
    const auto held = std::make_shared<std::pair<Tensor, std::shared_ptr<Array>>>(
        Tensor(kDTypeOf<T>, {rows_}), owner_);
    const std::span<T> out = held->first.template mutable_values<T>();
    for (int64_t row = 0; row < rows_; ++row) {
      if (!IsNull(row)) {
        out[row] = static_cast<T>(at(row));
      } else if constexpr (IsFloat(kDTypeOf<T>)) {
        out[row] = static_cast<T>(std::nanf(""));
      }
    }
    return Tensor::Borrow(kDTypeOf<T>, {rows_}, out.data(), held);
  }

  /// Integers and bools have no missing value, so a column of those with a null becomes float64.
  template <typename T, typename At>
  Tensor Numbers(const At& at) const {
    for (int64_t row = 0; row < rows_ && !IsFloat(kDTypeOf<T>); ++row) {
      if (IsNull(row)) return Gather<double>(at);
    }
    return Gather<T>(at);
  }

  Tensor Decode() const {
    const Tensor labels =
        Slice(*schema_.dictionary, *array_.dictionary, 0, array_.dictionary->length, owner_)
            .Read()
            .tensor;
    const auto code = [&](int64_t row) {
      return Dispatch(Integers(), NumericType(), [&]<typename Code>() {
        return static_cast<int64_t>(Buffer<Code>(1)[first_ + row]);
      });
    };
    return Dispatch(AllTypes(), labels.dtype(), [&]<typename T>() {
      const auto label = [&](int64_t row) { return labels.values<T>()[code(row)]; };
      if constexpr (std::is_same_v<T, std::string_view>) {
        return Gather<T>(label);
      } else {
        return Numbers<T>(label);
      }
    });
  }

  Value Lists() const {
    const bool is_fixed = format_.starts_with("+w:");
    const int64_t width = is_fixed ? std::stoll(std::string(format_.substr(3))) : 0;
    const auto start = [&](int64_t row) {
      return is_fixed ? (first_ + row) * width : rows_ == 0 ? 0 : Offset(row);
    };
    Value items =
        Slice(*schema_.children[0], *array_.children[0], start(0), start(rows_) - start(0), owner_)
            .Read();
    if (is_fixed && items.layout == Layout::kDense)
      return items.tensor.Reshaped(items.tensor.shape().With(0, width).WithInserted(0, rows_));
    std::vector<int64_t> splits(rows_ + 1);
    for (int64_t row = 0; row <= rows_; ++row) splits[row] = start(row) - start(0);
    items.structure.insert(items.structure.begin(), Tensor::Of(splits));
    return Value::Ragged(items.tensor, items.structure);
  }

  const Schema& schema_;
  const Array& array_;
  std::string_view format_;
  int64_t first_;
  int64_t rows_;
  const std::shared_ptr<Array>& owner_;
};

}  // namespace

std::vector<LazyBatch> ReadArrowStream(void* stream_pointer) {
  auto* stream = static_cast<Stream*>(stream_pointer);
  const auto check = [&](int status) {
    const char* cause = status == 0 ? nullptr : stream->get_last_error(stream);
    Require(status == 0, "the table could not be read: {}",
            cause != nullptr ? cause : "no reason was given");
  };
  const auto schema = MakeReleasing<Schema>();
  check(stream->get_schema(stream, schema.get()));
  Require(std::string_view(schema->format) == "+s", "expected a table, got a single column");
  std::vector<LazyBatch> batches;
  while (true) {
    const auto array = MakeReleasing<Array>();
    check(stream->get_next(stream, array.get()));
    if (array->release == nullptr) return batches;
    LazyBatch& batch = batches.emplace_back();
    for (int64_t i = 0; i < schema->child_count; ++i) {
      const auto read = [schema, array, i] {
        return Slice(*schema->children[i], *array->children[i], array->offset, array->length, array)
            .Read();
      };
      const std::string name = schema->children[i]->name;
      if (!batch.emplace(name, read).second)
        Fail("the table has two columns named {}", Quote(name));
    }
  }
}

}  // namespace coppice::python
