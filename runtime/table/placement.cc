#include "runtime/table/placement.h"

#include <algorithm>
#include <numeric>

#include "runtime/fail.h"
#include "runtime/table/batches.h"
#include "runtime/table/name_index.h"

namespace coppice {
namespace {

class Placer {
 public:
  Placer(const Header& header, std::span<const InputColumn> inputs)
      : header_(header), inputs_(inputs), index_(header.names), named_(inputs.size()) {
    has_names_ = std::ranges::any_of(header.names, [](const auto& name) { return !name.empty(); });
    MatchNames();
  }

  size_t PlaceKept(const std::string& name) {
    const auto match = index_.Find(name);
    if (!match) FailAbsent(name);
    return match->place;
  }

  std::vector<size_t> PlaceInput(size_t which, std::span<const size_t> kept) {
    const InputColumn& input = inputs_[which];
    const int64_t width = input.type.layout == Layout::kDense ? WidthOf(input.type) : -1;
    if (named_[which] && (header_.holds_lists || width <= 1)) return {named_[which]->place};
    std::vector<size_t> places;
    while (const auto match = index_.Find(fmt::format("{}_{}", input.name, places.size())))
      places.push_back(match->place);
    if (!places.empty() && (width < 0 || std::ssize(places) == width)) return places;
    // A forest whose features have no names calls its matrix this.
    const bool is_matrix = width > 1 || (input.name == "features" && input.type.shape.rank() != 1);
    if (header_.is_ordered && inputs_.size() == 1 && (is_matrix || !has_names_))
      return ByPosition(input, width, kept);
    if (input.optional) return {};
    if (width > 1 && has_names_ && (!header_.holds_lists || !places.empty()))
      Fail("the input {} needs {} columns, from {}_0 on; the table has {}", Quote(input.name),
           width, input.name, ListNames(header_.names));
    FailAbsent(input.name);
  }

 private:
  /// Where two inputs' names are alike, a column belongs to the one that is closer to it.
  void MatchNames() {
    std::vector<std::optional<size_t>> owners(header_.names.size());
    for (size_t i = 0; i < inputs_.size(); ++i) {
      named_[i] = index_.Find(inputs_[i].name);
      if (!named_[i]) continue;
      std::optional<size_t>& owner = owners[named_[i]->place];
      if (!owner || named_[i]->likeness < named_[*owner]->likeness) owner = i;
    }
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!named_[i]) continue;
      const size_t owner = *owners[named_[i]->place];
      if (inputs_[owner].name == inputs_[i].name) continue;
      if (named_[i]->likeness == named_[owner]->likeness) {
        Fail("the column {} could be the input {} or {}", Quote(header_.names[named_[i]->place]),
             Quote(inputs_[owner].name), Quote(inputs_[i].name));
      }
      named_[i].reset();
    }
  }

  std::vector<size_t> ByPosition(const InputColumn& input, int64_t width,
                                 std::span<const size_t> kept) const {
    std::vector<size_t> places(NamedWidth(header_.names));
    std::iota(places.begin(), places.end(), 0);
    const auto drop = [&](std::span<const size_t> unwanted) {
      std::erase_if(places, [&](size_t place) { return std::ranges::count(unwanted, place) > 0; });
    };
    // A kept column is a feature too if the matrix would be short without it.
    drop(header_.row_labels);
    if (std::ssize(places) != width) drop(kept);
    Require(width < 0 || std::ssize(places) == width,
            "the input {} takes {} columns by position, but the table has {}; leave out the "
            "others, or name them with --keep",
            Quote(input.name), width, places.size());
    return places;
  }

  [[noreturn]] void FailAbsent(const std::string& name) const {
    if (!has_names_ && !header_.names.empty())
      Fail("there is no column {}: the table has no header", Quote(name));
    FailNoColumn(name, header_.names);
  }

  const Header& header_;
  std::span<const InputColumn> inputs_;
  NameIndex index_;
  std::vector<std::optional<NameIndex::Match>> named_;
  bool has_names_ = false;
};

}  // namespace

size_t NamedWidth(std::span<const std::string> names) {
  size_t width = names.size();
  while (width > 0 && names[width - 1].empty()) --width;
  return width > 0 ? width : names.size();
}

void MarkRowLabels(Header& header, std::span<const std::string> names) {
  NameIndex index(header.names);
  for (const std::string& name : names) {
    if (const auto match = index.Find(name)) header.row_labels.push_back(match->place);
  }
}

void FailLoneValue(const std::string& inputs) {
  Fail("values with no name need a graph with one input, but this one takes {}", inputs);
}

ColumnPlaces PlaceColumns(const Header& header, std::span<const InputColumn> inputs,
                          std::span<const std::string> keep, const Note& note) {
  if (header.is_lone_value) {
    if (inputs.size() > 1) FailLoneValue(QuoteNames(inputs));
    Require(keep.empty(), "values with no name have no columns to keep");
    return {std::vector(inputs.size(), std::vector<size_t>{0}), {}};
  }
  Placer placer(header, inputs);
  ColumnPlaces placement;
  for (const std::string& name : keep) placement.kept.push_back(placer.PlaceKept(name));
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (placement.inputs.emplace_back(placer.PlaceInput(i, placement.kept)).empty())
      note(fmt::format("there is no column {}, so that feature is left out of every row",
                       Quote(inputs[i].name)));
  }
  return placement;
}

}  // namespace coppice
