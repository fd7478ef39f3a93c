// The trees view. Its place has a `forest` and a `tree`. Each line is a branch, with all that sends a row that way.
const BRANCH_RELATIONS = new Map([
  ["<=", ["≤", ">"]],
  ["<", ["<", "≥"]],
  ["in", ["in", "not in"]],
  ["is not", ["is not", "is"]],
  ["is low", ["is low", "is high"]],
  ["is a number", ["is a number", "is not a number"]],
  ["is in no bucket", ["is in no bucket", "is in any bucket"]],
  ["is in any bucket", ["is in any bucket", "is in no bucket"]],
]);
const comparesNumber = (test) => test.relation.startsWith("<");

// Each variant of a signature has a node for the same trees. The first has the plainest name.
for (const forest of data.forests) {
  const { op, inputs } = mainBody.nodes[forest.node];
  if (op === "ForestMargin") forest.node = mainBody.nodes.findIndex((node) => node.op === op && `${node.inputs.at(-1)}` === `${inputs.at(-1)}`);
}
const forestName = (forest) => mainBody.nodes[forest.node].name;

// What a forest's output stands for. Classes are those of the graph's last model.
function outputName(forest, output) {
  const labels = forest === data.forests.at(-1) ? classes : [];
  if (forest.base.length === 1) return labels.length === 2 ? `class ${labels[1]}` : undefined;
  return labels.length === forest.base.length ? `class ${labels[output]}` : `output ${output}`;
}

function describeForest(forest) {
  let [leaves, depth] = [0, 0];
  for (const { nodes } of forest.trees) {
    const depths = [0];
    nodes.forEach((node, position) => {
      if (isLeaf(node)) [leaves, depth] = [leaves + 1, Math.max(depth, depths[position])];
      else depths[node[2]] = depths[node[3]] = depths[position] + 1;
    });
  }
  return `${count(forest.trees.length, "tree")} with ${leaves.toLocaleString("en")} ${leaves === 1 ? "leaf" : "leaves"}, up to ${depth} deep`;
}

// Training often puts a threshold between two values, where it needs many digits. It is rounded as far
// as keeps it apart from its feature's other thresholds, and marked as rounded.
function shortenThresholds(forest) {
  const byFeature = new Map();
  for (const test of forest.tests.filter(comparesNumber)) appendTo(byFeature, test.feature, test);
  for (const tests of byFeature.values()) {
    const sorted = [...new Set(tests.map((test) => Number(test.operand)))].sort((a, b) => a - b);
    const shortened = new Map(sorted.map((threshold, place) => {
      const neighbours = [sorted[place - 1], sorted[place + 1]].filter(Number.isFinite);
      let digits = Math.max(5, Math.min(15, Math.ceil(Math.log10(Math.abs(threshold))) + 1));
      const rounded = (number) => Number(number.toPrecision(digits));
      while (digits < 17 && neighbours.some((other) => rounded(other) === rounded(threshold))) ++digits;
      return [threshold, `≈${rounded(threshold)}`];
    }));
    for (const test of tests) {
      const short = shortened.get(Number(test.operand));
      if (short.length + 1 < test.operand.length) test.short = short;
    }
  }
}

// `side` is 0 for the left.
function describeBranch(forest, test, side, isExact) {
  const feature = forest.features[test.feature];
  feature.labelOf ??= new Map(feature.labels);
  const operand = test.codes ? ["{", labelList(test.codes.map((code) => feature.labelOf.get(code) ?? `${code}`)), "}"]
    : test.relation === "is not" ? shownLabel(test.operand) : (!isExact && test.short) || test.operand;
  const exceptions = [
    test.zero !== undefined && (test.zero === side ? "or 0" : "but not 0"),
    test.missing === side && (feature.isCode ? "or missing or unknown" : "or missing"),
  ].filter(Boolean);
  return html("span", { class: "rule" }, html("b", {}, test.subject), test.isComputed && "*",
    ` ${BRANCH_RELATIONS.get(test.relation)[side]} `, operand, exceptions.map((each) => html("i", {}, `, ${each}`)));
}

function treeView(forest, tree, { isExact, openDepth }) {
  const shares = sharesOf(forest, tree);
  const amount = (value, place) => html("span", { class: value < 0 ? "leaf less" : "leaf" },
    forest.width > 1 && `${outputName(forest, tree.output + place)} `,
    `${value > 0 ? "+" : ""}${isExact ? value : Number(Number(value).toPrecision(4))}`);
  const branches = ([, test, ...children], depth) =>
    children.map((child, side) => line(child, describeBranch(forest, forest.tests[test], side, isExact), depth));
  const line = (position, rule, depth) => {
    const node = tree.nodes[position];
    const share = forest.hasCover && [" ", html("small", {}, percent(shares[position]))];
    if (isLeaf(node)) return html("div", { class: "end" }, rule, " → ", separated(node[1].map(amount), ", "), share);
    return disclosure([rule, share], () => branches(node, depth + 1), depth < openDepth);
  };
  const isComputed = tree.nodes.some((node) => !isLeaf(node) && forest.tests[node[1]].isComputed);
  return [
    html("div", { class: "wide", tabindex: 0 }, html("div", { id: "tree" }, isLeaf(tree.nodes[0]) ? line(0, "every row") : branches(tree.nodes[0], 1))),
    forest.hasCover && note("Percentages are shares of the training rows, by the weights that training gave them."),
    isComputed && note("* After the graph's preprocessing, which may have scaled the value or filled in a missing one."),
  ];
}

function treesView() {
  let [forestNumber, forest, wanted] = [0, undefined, "0"];
  const [about, body] = [html("p", {}), html("div", {})];
  const turnTo = (tree) => goTo({ view: "trees", forest: forestNumber, tree });
  const hasTree = (number) => /^\d+$/.test(number) && number < forest.trees.length;

  const draw = () => {
    if (!hasTree(wanted)) {
      const range = forest.trees.length ? `The trees are numbered from 0 to ${forest.trees.length - 1}.` : "The forest is empty.";
      return replaceContent(body, html("p", { class: "notice", role: "alert" }, `There is no tree ${wanted}. ${range}`));
    }
    const tree = forest.trees[Number(wanted)];
    const target = forest.width > 1 ? undefined : outputName(forest, tree.output);
    const start = forest.base.slice(tree.output, tree.output + forest.width).map((value) => Number(Number(value).toPrecision(4)));
    replaceContent(body, html("h2", {}, `Tree ${Number(wanted)}`, target && `, for ${target}`),
      note(`A row reaches one leaf, which is added to its margin, or raw score. That starts at ${start.join(", ")}.`),
      treeView(forest, tree, { isExact: exactBox.checked, openDepth: openBox.checked || tree.nodes.length < 64 ? Infinity : 4 }));
  };
  const forestChooser = chooser("Forest", data.forests.map(forestName), (number) => goTo({ view: "trees", forest: number }));
  const field = html("input", { id: "tree-number", type: "number", min: 0, onchange: () => turnTo(field.value || 0) });
  const [previous, next] = [html("button", {}, "Previous"), html("button", {}, "Next")];
  const [exactBox, openBox] = [0, 1].map(() => html("input", { type: "checkbox", onchange: draw }));

  const show = (place) => {
    forestNumber = data.forests[place.forest] ? Number(place.forest) : 0;
    if (forest !== data.forests[forestNumber]) {
      forest = data.forests[forestNumber];
      shortenThresholds(forest);
      replaceContent(about, `${describeForest(forest)}, in the node `, link(placeOfNode(mainBody, forest.node), forestName(forest)), ".");
    }
    forestChooser.select.selectedIndex = forestNumber;
    field.value = wanted = place.tree ?? "0";
    for (const [button, number] of [[previous, Math.min(wanted, forest.trees.length) - 1], [next, Number(wanted) + 1]]) {
      fill(button, { "aria-disabled": `${!hasTree(number)}`, onclick: () => hasTree(number) && turnTo(number) }, []);
    }
    draw();
  };
  const controls = html("div", { class: "bar" }, data.forests.length > 1 && forestChooser.element, html("label", {}, "Tree ", field), previous, next,
    html("label", {}, exactBox, " Every digit"), html("label", {}, openBox, " Every branch"));
  return { show, content: [controls, about, body] };
}

