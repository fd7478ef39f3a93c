// What a graph has learned besides its trees: statistics, vocabularies and weights.

// A table with a row for each position, and a column for each of the lists.
function listView(titles, lists) {
  const cells = (position) => lists.map((list) => shownLabel(list[position] ?? ""));
  const wrap = (positions) => html("div", { class: "wide" },
    html("table", {}, tableHead(["", ...titles]), positions.map((position) => tableRow([muted(position), ...cells(position)]))));
  return pages([...lists[0].keys()], wrap, { textOf: (position) => cells(position).join(" ") });
}

function tensorView({ type, size, width, values }) {
  if (size <= 1) return [values.map(shownLabel), " ", muted(type)];
  const rows = [];
  for (let start = 0; start < values.length; start += width) rows.push(values.slice(start, start + width).join(", "));
  return [muted(type), listView(["values"], [rows]),
    values.length < size && note(`These are the first ${values.length} of ${size}. "coppice convert" to a .json file writes them all.`)];
}

// The name of the one input that a node's value is made from, if there is just one.
function soleInputOf(position) {
  const { flow, item } = placeOfNode(mainBody, position);
  if (flows[flow].exampleFeatures?.length) return undefined; // That one input holds every column.
  const behind = new Set([itemsOf(flows[flow]).get(item)]);
  for (const each of behind) each.inputs.forEach((input) => behind.add(input.item));
  const inputs = [...behind].filter((each) => each.kind === "input");
  return inputs.length === 1 ? inputs[0].name : undefined;
}

// Each has a `group`, a `name`, a line `about` it, the `values` to preview and a way to make its full view.
function findHoldings() {
  const found = [];
  const add = (group, body, position, name, about, values, makeView, more) =>
    found.push({ group, body, position, node: body.nodes[position], name, about, values, makeView, ...more });
  const addTensor = (group, body, position, about, tensor, more) =>
    add(group, body, position, body.nodes[position].name, about, tensor.values, () => tensorView(tensor), more);
  // Keys or values that the graph computes, such as a range of ids, are left out.
  const addVocabulary = (position, lookup, [keys, values], more) => {
    const columns = [["key", keys], ["value", values]].filter(([, tensor]) => tensor);
    if (columns.length === 0) return;
    const lists = columns.map(([, tensor]) => tensor.values);
    const input = keys && lookup !== undefined ? soleInputOf(lookup) : undefined;
    add("Vocabularies", mainBody, position, mainBody.nodes[position].name, `${input ? `for ${input}, ` : ""}${count(lists[0].length, "key")}`,
      lists[0], () => listView(columns.map(([title]) => title), lists), { input, ...more });
  };

  for (const body of data.bodies) {
    body.nodes.forEach((node, position) => {
      const analyzer = attributeOf(node, "learned_by");
      if (analyzer) addTensor("Statistics", body, position, analyzer, attributeOf(node, "value"));
    });
  }
  const lookups = new Map();
  mainBody.nodes.forEach(({ op, inputs }, position) => op === "LookupTableFindV2" && !lookups.has(inputs[0]?.[0]) && lookups.set(inputs[0]?.[0], position));
  mainBody.nodes.forEach(({ op, inputs }, position) => {
    const [handle, ...given] = inputs.map(([source]) => source);
    const constants = () => given.map((source) => constantBehind(source));
    if (op === "StaticLookup") {
      // Variants share their keys. Keys that are the bits of numbers, or hashes, say nothing to a reader.
      const isCoded = ["Bitcast", "StringToCityHash", "CombineHashes"].includes(mainBody.nodes[handle].op);
      const isKnown = found.some(({ node }) => node.op === op && node.inputs[1][0] === given[0]);
      if (!isCoded && !isKnown) addVocabulary(position, position, constants());
    } else if (op === "LookupTableImportV2" || op === "InitializeTableV2") {
      addVocabulary(handle, lookups.get(handle), constants(), { isResource: true });
    } else if (op === "AssignVariableOp" || op === "BoostedTreesQuantileStreamResourceDeserialize") {
      const group = op === "AssignVariableOp" ? "Weights" : "Bucket boundaries";
      for (const tensor of constants().filter(Boolean)) addTensor(group, mainBody, handle, tensor.type, tensor, { isResource: true });
    }
  });
  for (const { name, labels } of data.features) {
    if (labels.length && !found.some((holding) => holding.input === name))
      add("Vocabularies", mainBody, undefined, name, count(labels.length, "key"), labels, () => listView(["key"], [labels]), { input: name });
  }
  return found;
}
const holdings = findHoldings();

function valuesView() {
  const groups = new Map();
  for (const holding of [...holdings].sort((a, b) => a.group.localeCompare(b.group) || a.position - b.position)) appendTo(groups, holding.group, holding);
  const entry = ({ name, about, values, makeView, node, body, position }) => disclosure(
    [html("b", {}, name), " ", muted(about), " ", values.slice(0, 4).map(shownLabel).join(", "), values.length > 4 && ", …"],
    () => [makeView(), node && html("p", {}, link(placeOfNode(body, position), "Show in the graph"))]);
  const list = (some) => html("div", { class: "holdings" }, some.map(entry));
  return { content: [...groups].map(([group, members]) => [html("h2", {}, group), pages(members, list, { textOf: ({ name, about }) => `${name} ${about}` })]) };
}

