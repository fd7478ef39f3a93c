#include "runtime/fail.h"
#include "tools/codegen/codegen.h"

namespace coppice {
namespace {

constexpr std::string_view kIntroduction = R"(# Ops

<!-- Generated from the ops' declarations by `./dev generate`. Do not edit. -->

Ops keep TensorFlow's names, attributes and results, and `tft.NAME` is tf.Transform's function of
that name. `coppice ops NAME` shows one of them. In C++ each has a builder in `coppice::ops`, or in
`coppice::tft` with its name in CamelCase.

`N * T` is a list of N tensors, and `?` marks what is optional or follows from the inputs. An
attribute that the inputs imply, such as `T` or `N`, may be left out. Among sets of types, `index`
is int32 and int64, `type` is any that a tensor can hold, and `handle` is a resource or a list.
)";

std::string Code(std::string_view text) {
  std::string cell;
  for (const char each : text) cell += each == '|' ? "\\|" : std::string(1, each);
  return text.empty() ? "" : "`" + cell + "`";
}

}  // namespace

std::string WriteOpsPage(std::span<const OpDef* const> ops) {
  std::string text(kIntroduction);
  std::string_view family;
  for (const OpDef* def : ops) {
    if (std::exchange(family, def->family) != def->family) {
      text += fmt::format(
          "\n## {}\n\n| op | what it does | inputs | outputs | attributes |\n| --- | --- | --- | "
          "--- | --- |\n",
          family);
    }
    const Op& op = def->op;
    text += fmt::format("| {} | {} | {} | {} | {} |\n", op.name, op.summary, Code(op.inputs),
                        Code(op.outputs), Code(op.attrs));
  }
  return text;
}

}  // namespace coppice
