// The first view: what the model takes and gives, and which features matter.
const FOREST_OUTPUTS = new Map([
  ["prediction", "The score; for a classifier, probabilities"],
  ["margin", "The raw score: the sum of the leaves"],
  ["leaves", "The leaf reached in each tree"],
  ["contributions", "Each feature's part of the margin"],
  ["label", "The likeliest class"],
]);

function portTable(flow, kind) {
  const about = ({ name }) => {
    if (kind === "output") return flow.outputs.some((port) => port.name === "leaves") && muted(FOREST_OUTPUTS.get(name));
    const isMatrix = name === "features" && flow.inputs.length === 1 && data.features.length > 1;
    const labels = isMatrix ? data.features.map((feature) => feature.name) : holdings.find((holding) => holding.input === name)?.values;
    return labels && muted(labelList(labels));
  };
  const row = (item) => [link({ view: "graph", flow: flow.number, item: item.id }, item.name), html("span", { class: "type" }, item.types[0]), about(item)];
  const ports = [...itemsOf(flow).values()].filter((item) => item.kind === kind);
  return html("div", {}, html("h3", {}, kind === "input" ? "Takes" : "Gives"),
    ports.length ? pages(ports, (some) => table(some.map(row)), { size: 20, textOf: (item) => item.name }) : note("Nothing"),
    kind === "input" && flow.exampleFeatures.length > 0 && [
      html("p", {}, "Each is a tf.Example with these features, which a table may give as its columns."),
      pages(flow.exampleFeatures, table, { size: 20, textOf: ([name]) => name }),
    ]);
}

function signatureViews() {
  const [first, ...others] = flows.filter((flow) => flow.signature);
  const ports = (flow) => html("div", { class: "columns" },
    !flow.isOfStages && portTable(flow, "input"), !flow.variantOf && portTable(flow, "output"));
  const other = (flow) => disclosure([html("b", {}, flow.name), " ", muted(
    flow.isOfStages ? "the outputs of earlier stages, which can be fetched too"
      : flow.variantOf ? `the same outputs as ${flow.variantOf}, from ${flow.inputs.length > 1 ? "these columns" : "another form of input"}`
        : `${count(flow.inputs.length, "input")}, ${count(flow.outputs.length, "output")}`)], () => ports(flow));
  const listed = others.filter((flow) => !(flow.isOfStages && flow.variantOf));
  const aliases = data.signatures.filter((each) => each.isAlias && !each.isOfStages);
  return first && [
    html("h2", {}, `Signature ${first.name}`), ports(first), note("In a shape, -1 is any size: most often, the number of rows."),
    listed.length + aliases.length > 0 && html("h3", {}, "Other ways to call it"), listed.map(other),
    aliases.map((alias) => html("p", {}, html("b", {}, alias.name), " ", muted(`another name for ${alias.variantOf}`))),
  ];
}

function overviewView() {
  const nodeCount = sum(data.bodies.map((body) => body.nodes.length));
  const facts = [
    ...data.metadata.map(([key, value]) => [key, value.length > 300 ? disclosure(`${value.slice(0, 80)}…`, () => value) : value]),
    ...(classes.length ? [["classes", labelList(classes)]] : []),
    ["size", `${count(data.bytes, "byte")}, ${count(nodeCount, "node")}`],
    ["fingerprint", data.fingerprint],
  ];
  const forestView = (forest, number) => [
    html("h2", {}, "Features that matter", data.forests.length > 1 && ` to ${forestName(forest)}`),
    html("p", {}, link({ view: "trees", forest: number }, describeForest(forest))), importanceView(forest),
  ];
  return { content: [
    data.passesLeft > 0 && html("p", { class: "notice" }, html("b", {}, "This graph is not fitted. "),
      `It has statistics still to learn, for which "coppice fit" will read the data ${data.passesLeft === 1 ? "once" : `${data.passesLeft} times`}.`),
    html("div", { class: "columns" },
      html("div", {}, html("h2", {}, "Model"), table(facts.map(([key, value]) => [muted(key), value]))),
      data.forests.length > 0 && html("div", {}, pages([...data.forests.entries()], (some) => html("div", {}, some.map(([number, forest]) => forestView(forest, number))), { size: 4 }))),
    signatureViews(),
  ] };
}

