#include "bindings/python/src/table.h"

#include <algorithm>

#include "runtime/values/dispatch.h"
#include "runtime/values/text.h"
#include "tools/rows/rows.h"

namespace coppice::python {
namespace {

/// Gives a column the layout that an input declares, where that loses nothing.
Value Relayout(Value value, const ValueType& wanted) {
  if (value.layout == Layout::kDense && wanted.layout != Layout::kDense &&
      value.tensor.rank() == 1) {
    std::vector<int64_t> splits(value.tensor.size() + 1);
    for (size_t row = 0; row < splits.size(); ++row) splits[row] = static_cast<int64_t>(row);
    value = Value::Ragged(value.tensor, {Tensor::Of(splits)});
  }
  if (value.layout != Layout::kRagged || wanted.layout == Layout::kRagged ||
      value.structure.size() != 1)
    return value;
  const int64_t rows = value.Type().shape[0];
  const auto splits = value.structure[0].values<int64_t>();
  for (int64_t row = 0; wanted.layout == Layout::kDense && row <= rows; ++row) {
    Require(splits[row] * rows == row * splits[rows],
            "its lists have different lengths, but the input is dense");
  }
  return AssembleColumn(wanted, value.tensor, rows, {splits.begin(), splits.end()});
}

/// With no `dtype`, the column keeps its own type.
Value Column(const LazyBatch& batch, const SignatureInput& input) {
  const auto found = batch.find(input.name);
  if (found == batch.end()) {
    std::vector<std::string_view> names;
    for (const auto& [name, read] : batch) names.push_back(name);
    Fail("there is no column {}; the data has {}", Quote(input.name), QuoteNames(names));
  }
  Value given =
      At("the column " + Quote(input.name), [&] { return Relayout(found->second(), input.type); });
  if (input.type.dtype == DType::kNone) return given;
  const ReadOptions options;
  const auto reader = OpenTensors({{input.name, given}}, true, options);
  reader->Start({{input.name, input.type}});
  return reader->Next()().values.at(input.name);
}

Tensor Concatenate(const std::vector<Value>& parts) {
  Shape shape = parts[0].tensor.shape().With(0, 0);
  DType dtype = parts[0].tensor.dtype();
  for (const Value& part : parts) {
    Require(part.tensor.shape().From(1) == shape.From(1), "the batches have different shapes");
    shape = shape.With(0, shape[0] + part.tensor.dim(0));
    // Only some batches of an integer column may have nulls, and so be floats.
    if (part.tensor.dtype() != dtype) dtype = DType::kFloat64;
  }
  Tensor whole(dtype, shape);
  std::byte* next = whole.mutable_data();
  for (const Value& part : parts) {
    if (part.tensor.dtype() == dtype) {
      next = std::copy_n(part.tensor.data(), part.tensor.byte_size(), next);
      continue;
    }
    Dispatch(Numbers::And<bool>(), part.tensor.dtype(), [&]<typename T>() {
      next = reinterpret_cast<std::byte*>(
          std::ranges::copy(part.values<T>(), reinterpret_cast<double*>(next)).out);
    });
  }
  return dtype == DType::kString ? whole.Copy() : whole;
}

Value Join(const std::vector<Value>& parts) {
  if (parts.size() == 1) return parts[0];
  Value whole = Concatenate(parts);
  whole.layout = parts[0].layout;
  for (size_t level = 0; level < parts[0].structure.size(); ++level) {
    std::vector<int64_t> splits = {0};
    for (const Value& part : parts) {
      const int64_t before = splits.back();
      for (const int64_t end : part.structure.at(level).values<int64_t>().subspan(1))
        splits.push_back(before + end);
    }
    whole.structure.push_back(Tensor::Of(splits));
  }
  return whole;
}

}  // namespace

void BatchedTable::Append(std::vector<LazyBatch> batches) {
  std::ranges::move(batches, std::back_inserter(batches_));
}

std::vector<std::string> BatchedTable::names() const {
  std::vector<std::string> names;
  for (const LazyBatch& first : std::span(batches_).first(std::min<size_t>(1, batches_.size()))) {
    for (const auto& [name, read] : first) names.push_back(name);
  }
  return names;
}

const Signature& BatchedTable::ChooseSignature(const Graph& graph,
                                               const Signature& signature) const {
  const Signature* chosen = nullptr;
  for (const Signature& form : graph.signatures) {
    if (batches_.empty() || (&form != &signature && form.variant_of != signature.name)) continue;
    const LazyBatch& batch = batches_[0];
    const auto is_there = [&](const SignatureInput& input) { return batch.contains(input.name); };
    const auto has_type = [&](const SignatureInput& input) {
      return batch.at(input.name)().tensor.dtype() == input.type.dtype;
    };
    if (!std::ranges::all_of(form.inputs, is_there)) continue;
    if (form.inputs.size() == 1 && has_type(form.inputs[0])) return form;
    chosen = &form;
  }
  // The last variant is the one with named columns, if any is, and gives the clearest message.
  const auto last = std::ranges::find(graph.signatures.rbegin(), graph.signatures.rend(),
                                      signature.name, &Signature::variant_of);
  return chosen != nullptr ? *chosen : last != graph.signatures.rend() ? *last : signature;
}

NamedValues BatchedTable::Whole(std::span<const SignatureInput> wanted) const {
  NamedValues whole;
  for (SignatureInput input : wanted) {
    const ValueType type = input.type;
    if (batches_.empty()) {
      whole[input.name] = AssembleColumn(
          type, Tensor(type.dtype == DType::kNone ? DType::kFloat32 : type.dtype, {0}), 0, {0});
      continue;
    }
    // Ragged batches are the easier to join.
    if (type.layout == Layout::kSparse && batches_.size() > 1) input.type.layout = Layout::kRagged;
    std::vector<Value> parts(batches_.size());
    std::ranges::transform(batches_, parts.begin(),
                           [&](const LazyBatch& batch) { return Column(batch, input); });
    whole[input.name] = Relayout(Join(parts), type);
  }
  return whole;
}

NamedValues BatchedTable::Whole(const std::vector<std::string>& columns) const {
  std::vector<SignatureInput> wanted(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) wanted[i].name = columns[i];
  return Whole(wanted);
}

void BatchedTable::Rewind(std::span<const SignatureInput> wanted) {
  wanted_.assign(wanted.begin(), wanted.end());
  next_ = 0;
}

Dataset::Loader BatchedTable::Next() {
  if (next_ == batches_.size()) return nullptr;
  return [this, &batch = batches_[next_++]] {
    NamedValues values;
    for (const SignatureInput& input : wanted_) values[input.name] = Column(batch, input);
    return values;
  };
}

}  // namespace coppice::python
