#include "ops/array/window.h"

#include <bit>

namespace coppice {
namespace {

constexpr Window::Axis WholeAxis(int64_t size) { return {0, 1, size, true}; }

Window::Axis OneIndex(int64_t size, int64_t index, int64_t step) {
  Require(step > 0 || step == kNotKnown, "a single index needs a positive stride, got {}", step);
  if (size < 0 || index == kNotKnown) return {kNotKnown, 1, 1, false};
  Require(-size <= index && index < size, "there is no index {} in a dimension of size {}", index,
          size);
  return {index < 0 ? index + size : index, 1, 1, size == 1};
}

/// As Python's `begin:end:step`.
Window::Axis Interval(int64_t size, std::optional<int64_t> begin, std::optional<int64_t> end,
                      int64_t step) {
  if (step == 1 && begin.value_or(0) == 0 && !end) return WholeAxis(size);
  if (size < 0 || begin == kNotKnown || end == kNotKnown || step == kNotKnown)
    return {kNotKnown, 1, Shape::kUnknown, false};
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = size + lowest;
  const auto place = [&](std::optional<int64_t> index, bool is_low) {
    if (!index) return is_low ? lowest : highest;
    return std::clamp(*index < 0 ? *index + size : *index, lowest, highest);
  };
  const int64_t first = place(begin, step > 0);
  const int64_t length = (place(end, step < 0) - first) * (step > 0 ? 1 : -1);
  const int64_t count = length <= 0 ? 0 : (length - 1) / std::abs(step) + 1;
  if (count <= 1) step = 1;
  return {first, step, count, step == 1 && count == size};
}

}  // namespace

SliceMasks::SliceMasks(const NodeInfo& node)
    : begin(node.attr<int64_t>("begin_mask")),
      end(node.attr<int64_t>("end_mask")),
      ellipsis(node.attr<int64_t>("ellipsis_mask")),
      new_axis(node.attr<int64_t>("new_axis_mask")),
      shrink_axis(node.attr<int64_t>("shrink_axis_mask")) {
  Require(std::popcount(ellipsis) <= 1, "a slice can have only one ellipsis");
}

Window SliceWindow(const Shape& input, const IndexList& begin, const IndexList& size) {
  Require(begin.size() == input.rank() && size.size() == input.rank(),
          "begin and size must have {} elements, got {} and {}", input.rank(), begin.size(),
          size.size());
  Window window;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t first = begin[axis];
    const int64_t wanted = size[axis];
    const int64_t left = input[axis] < 0 || first < 0 ? Shape::kUnknown : input[axis] - first;
    const bool may_fit = (first >= 0 || first == kNotKnown) &&
                         (wanted >= -1 || wanted == kNotKnown) &&
                         (input[axis] < 0 || first < 0 || std::max<int64_t>(wanted, 0) <= left);
    Require(may_fit, "a slice of size {} from {} does not fit dimension {} of the shape {}", wanted,
            first, axis, input);
    const int64_t count = wanted == -1 ? left : std::max(wanted, Shape::kUnknown);
    const bool reaches_end = wanted == -1 || (count >= 0 && count == left);
    window.axes[axis] = {first, 1, count, first == 0 && reaches_end};
    window.result.push_back(count);
  }
  return window;
}

Window StridedWindow(const Shape& input, const IndexList& begin, const IndexList& end,
                     const IndexList& strides, const SliceMasks& masks) {
  const int entries = strides.size();
  Require(begin.size() == entries && end.size() == entries,
          "begin, end and strides must have one length, got {}, {} and {}", begin.size(),
          end.size(), entries);
  const uint64_t taking_an_axis =
      ((uint64_t{1} << entries) - 1) & ~masks.new_axis & ~masks.ellipsis;
  const int named = std::popcount(taking_an_axis);
  Require(named <= input.rank(), "a slice of {} dimensions does not fit the shape {}", named,
          input);

  Window window;
  int axis = 0;
  const auto take = [&](const Window::Axis& part) {
    window.axes[axis++] = part;
    window.result.push_back(part.count);
  };
  for (int entry = 0; entry < entries; ++entry) {
    const auto has = [&](uint64_t mask) { return (mask >> entry & 1U) != 0; };
    const auto unless = [&](uint64_t mask, int64_t index) {
      return has(mask) ? std::nullopt : std::optional(index);
    };
    if (has(masks.ellipsis)) {
      for (int i = named; i < input.rank(); ++i) take(WholeAxis(input[axis]));
      continue;
    }
    if (axis == 0 && has(masks.new_axis | masks.shrink_axis)) window.starts_alike = false;
    if (has(masks.new_axis)) {
      window.result.push_back(1);
      continue;
    }
    Require(strides[entry] != 0, "a stride cannot be 0");
    if (has(masks.shrink_axis)) {
      window.axes[axis] = OneIndex(input[axis], begin[entry], strides[entry]);
      ++axis;
    } else {
      take(Interval(input[axis], unless(masks.begin, begin[entry]), unless(masks.end, end[entry]),
                    strides[entry]));
    }
  }
  while (axis < input.rank()) take(WholeAxis(input[axis]));
  return window;
}

std::optional<Window> KnownWindow(const NodeInfo& node, const Shape& input) {
  std::array<IndexList, 3> lists;
  for (int i = 1; i < node.input_count(); ++i) {
    // Tracing calls this function, so only constants are looked at here.
    const Shape& shape = node.input(i).shape;
    if (shape.rank() != 1 || shape[0] < 0 || shape[0] > IndexList::kMost) return std::nullopt;
    if (node.constant(i) != nullptr) lists[i - 1] = IndexList(*node.constant(i), "a slice");
    while (lists[i - 1].size() < shape[0]) lists[i - 1].push_back(kNotKnown);
  }
  if (node.op() == "Slice")
    return SliceWindow(input.has_rank() ? input : UnknownSizes(lists[0].size()), lists[0],
                       lists[1]);
  if (!input.has_rank()) return std::nullopt;
  return StridedWindow(input, lists[0], lists[1], lists[2], SliceMasks(node));
}

}  // namespace coppice
