#include "runtime/fail.h"
#include "runtime/run/session_parts.h"
#include "runtime/values/text.h"
#include "tools/inspect/inspect.h"
#include "tools/rows/row_writer.h"

namespace coppice {

std::string DescribePlan(const Session& session, const std::string& signature,
                         const std::vector<std::string>& outputs) {
  const Signature& chosen = session.graph().FindSignature(signature);
  const std::shared_ptr<const Entry> entry = EntryOf(session, chosen, outputs);
  const Plan& plan = entry->plan;
  const auto slot_name = [&](int slot) {
    return plan.is_constant[slot] ? "const" + ToString(plan.shapes[slot])
                                  : fmt::format("%{}", slot);
  };
  const auto slot_type = [&](int slot) {
    return ToString(ValueType{plan.slots[slot].dtype(), plan.shapes[slot]});
  };

  std::vector<std::vector<std::string>> lines;
  for (size_t i = 0; i < entry->inputs.size(); ++i) {
    const int argument = entry->first_arguments[i];
    if (argument >= std::ssize(plan.arguments) || plan.arguments[argument] < 0) continue;
    lines.push_back({slot_name(plan.arguments[argument]), "input", ToString(entry->inputs[i].type),
                     Printable(entry->inputs[i].name)});
  }
  for (size_t s = 0; s < plan.steps.size(); ++s) {
    constexpr size_t kMostShown = 6;
    const Step& step = plan.steps[s];
    const std::string inputs = Join(
        std::span(step.inputs).first(std::min(kMostShown, step.inputs.size())), ", ", slot_name);
    const std::string last =
        step.output_count > 1 ? ".." + slot_name(step.first_output + step.output_count - 1) : "";
    lines.push_back({step.output_count == 0 ? "" : slot_name(step.first_output) + last,
                     fmt::format("{}({}{})", plan.details[s].op, inputs,
                                 step.inputs.size() > kMostShown ? ", ..." : ""),
                     step.output_count == 0 ? "" : slot_type(step.first_output),
                     Printable(plan.details[s].name)});
  }
  for (size_t i = 0; i < entry->output_names.size(); ++i) {
    lines.push_back({"",
                     fmt::format("output({})", slot_name(plan.results[entry->first_results[i]])),
                     ToString(entry->output_types[i]), Printable(entry->output_names[i])});
  }
  return fmt::format("signature {}: {} steps in {} buffers{}\n{}", Printable(chosen.name),
                     plan.steps.size(), plan.in_order.count,
                     plan.by_row ? "; rows are independent" : "", AlignColumns(lines, "  "));
}

}  // namespace coppice
