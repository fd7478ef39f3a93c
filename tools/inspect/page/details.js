// The text around the graph: all about one item, and the results of a search.
const section = (title, items, content) => items.length > 0 && [html("h3", {}, title), content(items)];
const linkList = (items, describe) => pages(items, (some) => html("ul", {}, some.map((item) => html("li", {}, describe(item)))));

function describeAttribute([name, value]) {
  if (value.values) return html("div", {}, muted(name), " ", tensorView(value));
  if (value.length > 120) return disclosure([muted(name), ` ${value.slice(0, 40)}…`], () => value);
  return html("div", {}, muted(name), " ", value);
}

// Without the scopes that the two names share.
function nameBeside(name, other) {
  const [path, otherPath] = [name.split("/"), other.split("/")];
  const shared = path.findIndex((part, depth) => depth === path.length - 1 || part !== otherPath[depth]);
  return shared > 0 ? `…/${path.slice(shared).join("/")}` : name;
}

function describeItem(flow, item, placeOf) {
  const { node, kind } = item;
  const op = kind === "node" ? ops.get(node.op) : undefined;
  const itemLink = (other, output) => [other.kind !== "node" && `${other.kind} `,
    html("a", { href: addressOf(placeOf(other)), title: other.name }, nameBeside(other.name, item.name), output > 0 && `:${output}`)];
  const describeInput = ([place, { item: source, output }]) => {
    const constant = source.node.op === "Const" && source.kind === "node" && attributeOf(source.node, "value");
    return [op?.inputs[place] && muted(`${op.inputs[place]} `), itemLink(source, output), " ", muted(source.types[output] ?? ""),
      constant && constant.size <= 6 && ` = ${constant.values.map(shownLabel).join(", ")}`];
  };
  const describeReader = ({ item: reader, output }) => [itemLink(reader), item.types.length > 1 && muted(` reads :${output}`)];
  const describeOutput = ([place, type]) => [muted(op.outputs[place] ?? `:${place}`), " ", type];
  const functionLink = (name) => link({ view: "graph", flow: flows.findIndex((each) => each.body.name === name) }, name);
  const held = holdings.filter((holding) => holding.node === node && holding.isResource);
  return [
    html("h2", {}, item.name),
    kind === "node" ? html("p", {}, html("b", {}, node.op), " ", op?.summary) : html("p", {}, `An ${kind} of ${flow.title}. `, item.types[0]),
    kind === "input" && node.name !== item.name && note(`It feeds the node ${node.name}.`),
    section("Functions", op ? node.calls : [], (names) => linkList(names, functionLink)),
    section("Comes from", [...item.inputs.entries()], (inputs) => linkList(inputs, describeInput)),
    section("Goes to", item.readers, (readers) => linkList(readers, describeReader)),
    section("Gives", op ? [...item.types.entries()] : [], (types) => linkList(types, describeOutput)),
    section("Holds", held, () => held.map((holding) => holding.makeView())),
    section("Attributes", op ? node.attrs : [], (attributes) => attributes.map(describeAttribute)),
    section("Runs after", item.after, (earlier) => linkList(earlier, (other) => itemLink(other))),
  ];
}

function describeFlow(flow) {
  const callers = data.bodies.flatMap((body) =>
    [...body.nodes.entries()].filter(([, node]) => node.calls.includes(flow.body.name)).map((entry) => [body, ...entry]));
  const key = (kind, text) => html("li", {}, html("span", { class: `key ${kind}` }), text);
  return [
    html("h2", {}, flow.title),
    html("p", {}, "Choose a box to see what it does, where its values come from and where they go."),
    html("ul", {}, key("input", "An input"), key("node", "A node"), key("scope", "A group of nodes, which opens"),
      key("entry", "Outside the open group"), key("output", "An output")),
    note("Constants, weights and nodes that only pass a value on are listed with the nodes that read them. A dashed edge carries no value: it only orders two nodes."),
    section("Called by", callers, () => linkList(callers, ([body, position, node]) => link(placeOfNode(body, position), node.name))),
  ];
}

// The inputs and outputs of signatures, and then the nodes of all bodies, with whole names first.
function search(wanted, currentFlow) {
  const matches = [];
  const consider = (name, about, isNear, place, op = "") => {
    const text = name.toLowerCase();
    const closeness = [text === wanted, text.includes(wanted), op.toLowerCase().includes(wanted)].indexOf(true);
    if (closeness >= 0) matches.push({ name, about, place, order: 2 * closeness + (isNear ? 0 : 1) });
  };
  for (const flow of flows.filter((each) => each.signature)) {
    for (const { kind, name, id } of itemsOf(flow).values()) {
      if (kind !== "node") consider(name, `${kind} of ${flow.name}`, flow === currentFlow, () => ({ view: "graph", flow: flow.number, item: id }));
    }
  }
  for (const body of data.bodies) {
    body.nodes.forEach(({ name, op }, position) => {
      const isNear = body === currentFlow.body && itemsOf(currentFlow).has(`${position}`);
      consider(name, body.name ? `${op} in ${body.name}` : op, isNear, () => placeOfNode(body, position, currentFlow), op);
    });
  }
  return matches.sort((a, b) => a.order - b.order);
}

const describeMatches = (matches) => [
  html("p", { role: "status" }, matches.length ? `${matches.length} found. Enter goes to the first.` : "Nothing has that name or op."),
  linkList(matches, ({ name, about, place }) => [link(place(), name), " ", muted(about)]),
];

