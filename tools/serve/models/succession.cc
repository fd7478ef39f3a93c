#include "tools/serve/models/succession.h"

#include <algorithm>

#include "coppice/compose.h"
#include "runtime/fail.h"
#include "runtime/graph/metadata.h"
#include "runtime/table/batches.h"
#include "runtime/table/name_index.h"
#include "runtime/table/variants.h"

namespace coppice::serve {
namespace {

/// Whether the table layer turns any value of the one type into the other.
bool ConvertsTo(const ValueType& given, const ValueType& wanted) {
  const auto is_column = [](const ValueType& type) {
    return type.shape.rank() > 0 && type.shape.rank() <= 2 && WidthOf(type) == 1;
  };
  return (given.dtype == wanted.dtype ||
          (IsNumeric(given.dtype) && (IsFloat(wanted.dtype) || wanted.dtype == DType::kInt64) &&
           (IsFloat(wanted.dtype) || IsInteger(given.dtype)))) &&
         (wanted.layout != Layout::kDense ||
          (given.layout == Layout::kDense && (given.shape.IsCompatibleWith(wanted.shape) ||
                                              (is_column(given) && is_column(wanted)))));
}

/// Why requests for `old` do not suit `next`, or nothing if they do.
std::optional<std::string> FindMisfit(const Signature& old, const Signature& next) {
  std::vector<std::string> names(old.inputs.size());
  std::ranges::transform(old.inputs, names.begin(), &SignatureInput::name);
  NameIndex index(names);
  for (const SignatureInput& input : next.inputs) {
    const auto match = index.Find(input.name);
    if (!match) return fmt::format("it needs the new input {}", Quote(input.name));
    const ValueType& before = old.inputs[match->place].type;
    if (!ConvertsTo(before, input.type))
      return fmt::format("the input {} is {}, but was {}", Quote(input.name), input.type, before);
  }
  return std::nullopt;
}

void CheckInputs(const Signature& old, std::span<const Signature* const> variants) {
  std::string reason;
  for (const Signature* variant : variants) {
    const std::optional<std::string> misfit = FindMisfit(old, *variant);
    if (!misfit) return;
    if (reason.empty() || variant->name == old.name) reason = *misfit;
  }
  Fail("{}", reason);
}

void CheckExampleFeatures(std::span<const InputColumn> old, std::span<const InputColumn> next) {
  Require(old.empty() == next.empty(), "only one of the two takes tf.Examples");
  for (const InputColumn& feature : next) {
    const auto before = std::ranges::find(old, feature.name, &InputColumn::name);
    Require(feature.optional || (before != old.end() && !before->optional),
            "it needs the feature {}, which could be left out", Quote(feature.name));
    if (before != old.end() && before->type.dtype != feature.type.dtype) {
      Fail("the feature {} is {}, but was {}", Quote(feature.name), feature.type.dtype,
           before->type.dtype);
    }
  }
}

void CheckOutputs(const ServedModel& old_model, const Signature& old, const ServedModel& next_model,
                  const Signature& next) {
  const std::vector<std::string> old_defaults = DefaultOutputs(old);
  const std::vector<std::string> defaults = DefaultOutputs(next);
  for (size_t i = 0; i < old.outputs.size(); ++i) {
    const std::string& name = old.outputs[i].name;
    const auto found = std::ranges::find(next.outputs, name, &SignatureOutput::name);
    Require(found != next.outputs.end(), "it has no output {}", Quote(name));
    // The width of `leaves`, for one, follows the number of trees.
    if (std::ranges::count(old_defaults, name) == 0 || name == "leaves") continue;
    Require(std::ranges::count(defaults, name) > 0, "it does not give {} by default", Quote(name));
    const ValueType& before = old_model.OutputTypes(old)[i];
    const ValueType& type = next_model.OutputTypes(next)[found - next.outputs.begin()];
    Require((type.dtype == DType::kString) == (before.dtype == DType::kString) &&
                type.layout == before.layout && type.shape.IsCompatibleWith(before.shape),
            "the output {} is {}, but was {}", Quote(name), type, before);
  }
  // TensorFlow Serving's answers leave out the name of a lone output, so their form would change.
  Require(old_defaults.size() > 1 || defaults.size() == 1, "it gives {}, not just {}",
          QuoteNames(defaults), QuoteNames(old_defaults));
}

/// A matrix of the right width, or scores for the right number of classes, would be misread.
void CheckOrder(const Graph& old, const Graph& next) {
  const auto takes_matrix = [](const Signature& signature) {
    return signature.inputs.size() == 1 && WidthOf(signature.inputs[0].type) > 1;
  };
  if (old.metadata.contains(kFeaturesKey) && next.metadata.contains(kFeaturesKey) &&
      std::ranges::any_of(old.signatures, takes_matrix)) {
    const std::vector<FeatureInfo> before = FeaturesOf(old);
    const std::vector<FeatureInfo> features = FeaturesOf(next);
    for (size_t i = 0; i < std::min(before.size(), features.size()); ++i) {
      const auto moved = std::ranges::find(before, features[i].name, &FeatureInfo::name);
      Require(moved == before.end() || features[i].name == before[i].name,
              "feature {} of its matrix is {}, but was {}", i + 1, Quote(features[i].name),
              Quote(before[i].name));
    }
  }
  const std::vector<std::string> before = ClassLabels(old);
  const std::vector<std::string> classes = ClassLabels(next);
  if (!before.empty() && !classes.empty() && before != classes)
    Fail("its classes are {}, but were {}", ListNames(classes), ListNames(before));
}

void CheckSignatures(const ServedModel& old, const ServedModel& next) {
  const auto check = [&](const Signature& before, std::string_view name) {
    const Signature& signature = next.FindSignature(name);
    At("the signature " + Quote(before.name), [&] {
      for (const Signature* variant : VariantsOf(old.graph(), before))
        CheckInputs(*variant, VariantsOf(next.graph(), signature));
      CheckExampleFeatures(old.ExampleFeatures(before), next.ExampleFeatures(signature));
      CheckOutputs(old, before, next, signature);
    });
  };
  if (const Signature* usual = old.default_signature()) check(*usual, "");
  for (const Signature& signature : old.graph().signatures) {
    if (signature.variant_of.empty() && !IsOfStages(signature)) check(signature, signature.name);
  }
}

}  // namespace

void CheckSuccessor(const ServedModel& old, const ServedModel& next) {
  At("it cannot answer the requests of version " + old.version(), [&] {
    CheckSignatures(old, next);
    CheckOrder(old.graph(), next.graph());
  });
}

}  // namespace coppice::serve
