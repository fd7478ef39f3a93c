#include "ops/array/views.h"

#include "ops/array/sized.h"
#include "ops/array/trace.h"
#include "ops/array/window.h"
#include "runtime/passes/rewriter.h"

namespace coppice {
namespace {

/// The ops that may turn out to change nothing but the shape of input 0.
constexpr std::array<std::string_view, 17> kMayBeViews = {
    "Reshape", "ExpandDims",   "Squeeze", "Pack",      "Unpack", "ConcatV2",
    "Slice",   "StridedSlice", "Tile",    "Transpose", "Sum",    "Prod",
    "Mean",    "Min",          "Max",     "All",       "Any"};

Shape WithoutUnits(const Shape& shape) {
  Shape rest;
  for (const int64_t size : shape) {
    if (size != 1) rest.push_back(size);
  }
  return rest;
}

int64_t ProductOfKnown(const Shape& shape) {
  int64_t product = 1;
  for (const int64_t size : shape) product = MultiplySizes(product, std::abs(size));
  return product;
}

/// Whether the number of elements settles the shape, so that a Reshape can be given it.
bool IsSettledByCount(const Shape& shape) {
  return shape.has_rank() && std::ranges::count(shape, Shape::kUnknown) <= 1 &&
         ProductOfKnown(shape) > 0;
}

/// For the ops that may change a dimension of unknown size without the shapes showing it.
bool KeepsLongAxes(const NodeInfo& node) {
  const Shape& input = node.input(0).shape;
  if (node.op() == "Slice" || node.op() == "StridedSlice") {
    const auto window = KnownWindow(node, input);
    return window && std::ranges::all_of(std::span(window->axes).first(input.rank()),
                                         &Window::Axis::is_whole);
  }
  if (node.op() != "Tile" && node.op() != "Transpose") return true;
  const IndexList given = IndexList::OfVector(*node.constant(1), "the second input");
  if (node.op() == "Tile") return std::ranges::count(given, 1) == given.size();
  IndexList long_axes;
  for (const int64_t axis : given) {
    if (input[static_cast<int>(axis)] != 1) long_axes.push_back(axis);
  }
  return std::ranges::is_sorted(long_axes);
}

bool IsView(const NodeInfo& node) {
  if (std::ranges::count(kMayBeViews, node.op()) == 0 || node.output_count() != 1) return false;
  for (int i = 1; i < node.input_count(); ++i) {
    if (node.constant(i) == nullptr || node.input(i).shape.rank() > 1) return false;
  }
  const Shape& input = node.input(0).shape;
  const Shape& output = node.output(0).shape;
  if (node.op() == "Reshape") {
    if (!IsSettledByCount(output)) return false;
    return output.elements() < 0 ? ProductOfKnown(input) % ProductOfKnown(output) == 0
                                 : input.elements() >= 0;
  }
  if (const Attribute* count = node.find_attr("N"); count != nullptr && count->as<int64_t>() > 1)
    return false;
  return input.has_rank() && output.has_rank() && WithoutUnits(input) == WithoutUnits(output) &&
         KeepsLongAxes(node);
}

Output ReshapeTo(Rewriter& rewriter, Output input, const Shape& shape) {
  const std::vector<int64_t> sizes(shape.begin(), shape.end());
  return rewriter.Add("Reshape", {input, rewriter.Constant(Tensor::Of(sizes))});
}

/// Reshapes a OneHot's indices in place of its result, which is larger and which others fuse with.
Replacement ReshapeIndices(Rewriter& rewriter, Output source, const Shape& shape) {
  const auto one_hot = rewriter.Producer(source, "OneHot");
  if (!one_hot || !rewriter.HasOneUse(source) || shape.rank() < 1) return std::nullopt;
  const Shape& made = one_hot->output(0).shape;
  const auto axis = one_hot->attr<int64_t>("axis");
  if ((axis != -1 && axis != made.rank() - 1) || shape.back() < 0 || shape.back() != made.back())
    return std::nullopt;
  std::vector<Output> inputs = InputsOf(*one_hot);
  inputs[0] = ReshapeTo(rewriter, inputs[0], shape.First(shape.rank() - 1));
  return rewriter.AddAll("OneHot", std::move(inputs));
}

/// Makes a chain of views one Reshape, or nothing.
Replacement CollapseViews(Rewriter& rewriter, const NodeInfo& node) {
  const Output input = InputsOf(node)[0];
  const Shape& shape = node.output(0).shape;
  const bool is_view = IsView(node);
  if (is_view && node.input(0).shape == shape) return {{input}};
  // A Reshape that may fail does so for the same inputs, whatever their shape was.
  const bool is_reshape =
      node.op() == "Reshape" && node.constant(1) != nullptr && node.constant(1)->rank() == 1;
  if (!(is_view || is_reshape) || !IsSettledByCount(shape)) return std::nullopt;

  const Output source = SkipViews(ProgramOf(node), input);
  if (is_view && rewriter.type(source).shape == shape) return {{source}};
  if (Replacement moved = ReshapeIndices(rewriter, source, shape)) return moved;
  if (source == input && TypedOf(node).def->has(kForwards)) return std::nullopt;
  return {{ReshapeTo(rewriter, source, shape)}};
}

/// A reshape in which one size is the input's own number of rows can leave that size as -1.
Replacement ReshapeOwnRows(Rewriter& rewriter, const NodeInfo& node) {
  const Program& program = ProgramOf(node);
  const std::vector<Output>& inputs = InputsOf(node);
  const Shape& input = node.input(0).shape;
  const int64_t row = input.rank() < 1 ? Shape::kUnknown : input.From(1).elements();
  auto sizes = TraceIndices(program, inputs[1]);
  if (row <= 0 || !sizes || node.input(1).shape.rank() != 1) return std::nullopt;
  if (node.input_count() > kRowsInput) sizes->front() = {kNotKnown, inputs[kRowsInput], 0};

  const auto rows = std::ranges::find(*sizes, kNotKnown, &TracedIndex::value);
  if (std::ranges::count(*sizes, kNotKnown, &TracedIndex::value) != 1 || rows->axis != 0 ||
      RowSource(program, rows->tensor) != RowSource(program, inputs[0]))
    return std::nullopt;
  const int64_t given = ProductOfKnown(node.output(0).shape);
  if (given == 0) return std::nullopt;
  Shape shape;
  for (const TracedIndex& size : *sizes)
    shape.push_back(size.value == -1 ? row / given : std::max(size.value, Shape::kUnknown));
  if (ProductOfKnown(shape) != row) return std::nullopt;
  return {{ReshapeTo(rewriter, inputs[0], shape)}};
}

}  // namespace

Output SkipViews(const Program& program, Output output) {
  // Chains are short, as they collapse while they grow.
  constexpr int kLongestChain = 8;
  for (int i = 0; i < kLongestChain; ++i) {
    const NodeInfo producer = ProducerOf(program, output);
    if (!IsView(producer)) break;
    output = InputsOf(producer)[0];
  }
  return output;
}

void RegisterViews(Registry& registry) {
  for (const std::string_view op : kMayBeViews) AddFusion(registry, op, CollapseViews);
  for (const std::string_view op : {"Reshape", "ReshapeRows"})
    AddFusion(registry, op, ReshapeOwnRows);
}

}  // namespace coppice
