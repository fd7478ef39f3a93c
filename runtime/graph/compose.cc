#include "coppice/compose.h"

#include <algorithm>
#include <set>

#include "runtime/fail.h"
#include "runtime/graph/metadata.h"
#include "runtime/graph/offers.h"
#include "runtime/table/variants.h"

namespace coppice {
namespace {

/// Whether one name looks like a slip for the other. Names that are only numbered apart do not.
bool IsNearMiss(const std::string& first, const std::string& second) {
  std::string a = NameKey(first, Likeness::kLoose);
  std::string b = NameKey(second, Likeness::kLoose);
  if (a == b) return true;
  const auto [shorter, longer] = std::minmax({a.size(), b.size()});
  const size_t most_edits = longer >= 8 ? 2 : longer >= 3 ? 1 : 0;
  if (longer - shorter > most_edits || EditDistance(a, b) > most_edits) return false;
  for (std::string* name : {&a, &b})
    std::erase_if(*name, [](char each) { return '0' <= each && each <= '9'; });
  return a != b;
}

/// An input that nothing matches becomes one of the whole, unless that is likely a mistake: none
/// matches at all, or it is nearly the name of an output that nothing else takes.
void CheckPassingThrough(const Signature& back, StageOffers& offers) {
  std::vector<std::string> unmatched;
  std::set<const Offer*> taken;
  for (const SignatureInput& input : back.inputs) {
    const Offer* offer = offers.Find(input.name);
    if (offer == nullptr) unmatched.push_back(input.name);
    taken.insert(offer);
  }
  for (const Offer& output : offers.outputs()) {
    const auto is_near = [&](const std::string& name) { return IsNearMiss(name, output.name); };
    const auto near =
        taken.contains(&output) ? unmatched.end() : std::ranges::find_if(unmatched, is_near);
    if (near != unmatched.end()) {
      Fail(
          "nothing matches {0}, but an earlier stage gives {1}. Correct one of them or, if {0} is "
          "another column, have the first stage give it too",
          Quote(*near), Quote(output.name));
    }
  }
  if (unmatched.empty() || unmatched.size() < back.inputs.size()) return;
  Fail("nothing matches {}. The second graph takes {}; the first gives {}, and takes {}",
       ListNames(unmatched), QuoteNames(back.inputs), QuoteNames(offers.outputs()),
       QuoteNames(offers.all().subspan(offers.outputs().size())));
}

/// A signature of the whole, with what can be fetched beside its outputs.
struct Joined {
  Signature signature;
  std::vector<SignatureOutput> earlier = {};
};

/// Feeds `back` from the offers, and adds to `inputs` those of its own that nothing matches.
/// Returns its fetchable outputs.
std::vector<SignatureOutput> Attach(Splicer& splicer, const Graph& part, const Signature& back,
                                    StageOffers& offers, std::vector<SignatureInput>& inputs) {
  std::vector<Offer> feeds;
  for (const SignatureInput& input : back.inputs) {
    const Offer* offer = offers.Find(input.name);
    feeds.push_back(
        offer != nullptr
            ? *offer
            : Offer{input.name, inputs.emplace_back(splicer.AddInput(input)).tensor, input.type});
  }
  return splicer.Splice(back.inputs, feeds, FetchableOutputs(part, back));
}

Joined Follow(Splicer& splicer, const Graph& whole, const Signature& front, const Graph& second,
              const Signature& wanted, const Registry& registry) {
  StageOffers offers(whole, front, registry);
  const Signature& back = offers.ChooseVariantOf(second, wanted);
  CheckPassingThrough(back, offers);
  Joined joined = {{front.name, front.inputs}};
  std::vector<SignatureOutput> outputs =
      Attach(splicer, second, back, offers, joined.signature.inputs);
  std::set<std::string> names;
  for (const SignatureOutput& output : outputs) names.insert(output.name);
  for (const Offer& offer : offers.outputs()) {
    std::string name = offer.name;
    while (!names.insert(name).second) name.insert(0, kHiddenPrefix);
    outputs.push_back({name, offer.tensor});
  }
  const auto own_end = outputs.begin() + std::ssize(back.outputs);
  joined.signature.outputs.assign(outputs.begin(), own_end);
  // Reasons were asked for, so they stay among the outputs.
  for (const SignatureOutput& output : std::span(own_end, outputs.end())) {
    const bool is_reason =
        output.name.starts_with(kReasonPrefix) && whole.nodes[output.tensor.node].op == kReasonsOp;
    (is_reason ? joined.signature.outputs : joined.earlier).push_back(output);
  }
  return joined;
}

/// A column that one stage rounds to float32 must reach a later one whole, or a cut-off there would
/// flip at its boundary. So `graph` gains a variant that takes such columns as float64.
void AddWiderVariant(Graph& graph, const std::string& name, const Graph& second,
                     const Signature& wanted, const Registry& registry) {
  const std::vector<const Signature*> variants = VariantsOf(graph, graph.FindSignature(name));
  std::set<std::string> rounded;
  StageOffers offers(graph, *variants.back(), registry);
  for (const SignatureInput& input : offers.ChooseVariantOf(second, wanted).inputs) {
    const Offer* offer = offers.Find(input.name);
    const bool is_input =
        offer != nullptr && offer >= offers.all().data() + offers.outputs().size();
    if (is_input && input.type.dtype == DType::kFloat64 && offer->type.dtype == DType::kFloat32 &&
        offer->type.layout == Layout::kDense && graph.nodes[offer->tensor.node].op == "Placeholder")
      rounded.insert(offer->name);
  }
  for (const Signature* variant : variants) {
    for (const SignatureInput& input : variant->inputs) {
      if (input.type.dtype == DType::kFloat64) rounded.erase(input.name);
    }
  }
  if (rounded.empty()) return;

  Signature wider = *variants.back();
  const auto earlier = StageOutputs(graph, *variants.back());
  Signature stages = {fmt::format("{}/{}_wider", kStagesSignature, wider.name),
                      {},
                      {earlier.begin(), earlier.end()},
                      std::string(kStagesSignature)};
  wider.name += "_wider";
  wider.variant_of = variants[0]->name;
  UniqueNames node_names;
  for (const Node& node : graph.nodes) node_names.Take(node.name);
  for (SignatureInput& input : wider.inputs) {
    if (!rounded.contains(input.name)) continue;
    // The other variants go on feeding the same tensor, which is now a cast's.
    Node& narrow = graph.nodes[input.tensor.node];
    input.tensor = {static_cast<int>(graph.nodes.size()), 0};
    input.type.dtype = DType::kFloat64;
    narrow = {narrow.name, "Cast", {input.tensor}, {{"DstT", DType::kFloat32}}};
    graph.nodes.push_back(MakePlaceholder(node_names.Take(input.name + "/float64"), input.type));
  }
  stages.inputs = wider.inputs;
  graph.signatures.push_back(std::move(wider));
  if (!stages.outputs.empty()) graph.signatures.push_back(std::move(stages));
  RenumberRoots(graph, SortNodes(graph.nodes));
}

/// The first of `variants` takes the first of `names`, and the other names stand for it too.
void SetSignatures(Graph& whole, std::vector<Joined> variants,
                   const std::vector<std::string>& names) {
  UniqueNames taken;
  whole.signatures.clear();
  variants[0].signature.name = names[0];
  for (Joined& variant : variants) {
    Signature& signature = whole.signatures.emplace_back(variant.signature);
    signature.name = taken.Take(signature.name);
    signature.variant_of = whole.signatures.size() > 1 ? names[0] : "";
  }
  for (const std::string& name : names) {
    if (std::ranges::count(whole.signatures, name, &Signature::name) > 0) continue;
    whole.signatures.push_back(
        {taken.Take(name), variants[0].signature.inputs, variants[0].signature.outputs, names[0]});
  }
  const std::string stages(kStagesSignature);
  for (Joined& variant : variants) {
    if (variant.earlier.empty()) continue;
    const bool is_first = &variant == variants.data();
    whole.signatures.push_back(
        {taken.Take(is_first ? stages : stages + "/" + variant.signature.name),
         std::move(variant.signature.inputs), std::move(variant.earlier), is_first ? "" : stages});
  }
  DropUnused(whole);
}

/// The names by which a host may ask for a signature.
void AddNamesOf(const Graph& graph, const Signature& signature, std::vector<std::string>& names) {
  const std::string& original =
      signature.variant_of.empty() ? signature.name : signature.variant_of;
  names.push_back(original);
  for (const Signature& each : graph.signatures) {
    if (each.variant_of == original && IsAlias(graph, each)) names.push_back(each.name);
  }
}

void MergeMetadata(Graph& whole, const Graph& part, std::string_view joint) {
  for (const auto& [key, value] : part.metadata) {
    // A host feeds the whole, not the part.
    if (key == kFeaturesKey) continue;
    std::string& merged = whole.metadata[key];
    merged = key == kSourceKey && !merged.empty() ? merged.append(joint).append(value) : value;
  }
  // Python marks the gaps in such inputs, which another stage might take for words.
  whole.metadata.erase("empty_string_means");
  whole.metadata.erase(kBaselineKey);
}

/// Inputs for models side by side. A column that they share loses no precision for any.
std::vector<SignatureInput> SharedInputs(const std::vector<NamedGraph>& models) {
  std::vector<SignatureInput> inputs;
  std::map<std::string, size_t> places;
  const auto has = [](const std::string& /*name*/) { return false; };
  const auto type = [](const std::string& /*name*/) { return DType::kNone; };
  for (const NamedGraph& model : models) {
    const auto& own =
        ChooseVariant(model.graph, model.graph.FindSignature(), Offers{0, has, type, true}).inputs;
    std::multiset<std::string> loose_names;
    for (const SignatureInput& input : own)
      loose_names.insert(NameKey(input.name, Likeness::kLoose));
    for (const SignatureInput& input : own) {
      // Letter case tells two columns apart only for a model that has both.
      const bool has_twin = loose_names.count(NameKey(input.name, Likeness::kLoose)) > 1;
      const auto [place, is_new] = places.emplace(
          NameKey(input.name, has_twin ? Likeness::kGaps : Likeness::kLoose), inputs.size());
      if (is_new) inputs.push_back(input);
      DType& shared = inputs[place->second].type.dtype;
      const DType dtype = input.type.dtype;
      if (shared == dtype) continue;
      Require(IsNumeric(shared) && IsNumeric(dtype),
              "{} takes {} as {}, but an earlier model takes it as {}", Quote(model.name),
              Quote(input.name), dtype, shared);
      shared = IsFloat(shared) || IsFloat(dtype) ? DType::kFloat64 : DType::kInt64;
    }
  }
  return inputs;
}

}  // namespace

Graph Compose(const Graph& first, const Graph& second, const std::string& first_signature,
              const std::string& second_signature, const Registry& registry) {
  CheckStructure(first);
  CheckStructure(second);
  const Signature& back = second.FindSignature(second_signature);
  Graph whole = first;
  AddWiderVariant(whole, first_signature, second, back, registry);
  const Signature& front = whole.FindSignature(first_signature);
  Splicer splicer(whole, second, registry);
  std::vector<Joined> variants;
  for (const Signature* variant : VariantsOf(whole, front)) {
    try {
      variants.push_back(Follow(splicer, whole, *variant, second, back, registry));
    } catch (const Error&) {
      // A variant whose inputs the second graph cannot take is only left out.
      if (variants.empty()) throw;
    }
  }

  const auto is_prediction = [](const SignatureOutput& output) {
    return output.name == "prediction";
  };
  if (std::ranges::none_of(variants[0].earlier, is_prediction))
    whole.metadata.erase(kClassLabelsKey);
  MergeMetadata(whole, second, ", then ");
  std::vector<std::string> names;
  AddNamesOf(second, back, names);
  AddNamesOf(whole, front, names);
  SetSignatures(whole, std::move(variants), names);
  return whole;
}

Graph SideBySide(const std::vector<NamedGraph>& models, const Registry& registry) {
  Require(!models.empty(), "there are no models to put side by side");
  for (const NamedGraph& model : models)
    At(Quote(model.name), [&] { CheckStructure(model.graph); });
  Graph whole;
  Joined joined = {{"predict", SharedInputs(models)}};
  UniqueNames node_names;
  for (SignatureInput& input : joined.signature.inputs) {
    input.tensor = {static_cast<int>(whole.nodes.size()), 0};
    whole.nodes.push_back(MakePlaceholder(node_names.Take(input.name), input.type));
  }
  StageOffers offers(whole, joined.signature, registry, Likeness::kLoose);
  std::vector<std::string> names = {"predict"};
  std::set<std::string> output_names;
  for (const auto& [name, graph] : models) {
    const Signature& back = offers.ChooseVariantOf(graph, graph.FindSignature());
    const std::vector<std::string> usual = DefaultOutputs(back);
    Splicer splicer(whole, graph, registry);
    const auto attach = [&, &model = graph] {
      return Attach(splicer, model, back, offers, joined.signature.inputs);
    };
    for (const SignatureOutput& output : At(Quote(name), attach)) {
      const SignatureOutput named = {name + "_" + output.name, output.tensor};
      if (!output_names.insert(named.name).second)
        Fail("two of the models would give {}: name them otherwise", Quote(named.name));
      (std::ranges::count(usual, output.name) > 0 ? joined.signature.outputs : joined.earlier)
          .push_back(named);
    }
    MergeMetadata(whole, graph, ", beside ");
    AddNamesOf(graph, back, names);
  }
  const auto has_other_classes = [&](const NamedGraph& model) {
    return ClassLabels(model.graph) != ClassLabels(whole);
  };
  if (std::ranges::any_of(models, has_other_classes)) whole.metadata.erase(kClassLabelsKey);
  SetSignatures(whole, {std::move(joined)}, names);
  return whole;
}

}  // namespace coppice
