// A flow is what the graph view can show: a signature, a function, or the whole graph. Its items
// are the nodes that it needs, and its inputs and outputs.
const ops = new Map(data.ops);
const [mainBody, ...functionBodies] = data.bodies;
const attributeOf = (node, name) => node.attrs.find(([key]) => key === name)?.[1];

// The signature that the command would take comes first.
const signatures = data.signatures.filter((each) => !each.isAlias);
const preference = ({ name, variantOf, isOfStages }) =>
  (isOfStages ? 4 : variantOf ? 3 : name === "serving_default" ? 0 : name === "predict" ? 1 : 2);
signatures.sort((a, b) => preference(a) - preference(b));

// Each node of one of these ops, as an input.
const portsOf = (body, op) => body.nodes.flatMap((node, position) =>
  (node.op === op ? [{ name: node.name, type: node.types[0] ?? "", tensor: [position, 0] }] : []));

const flows = [
  ...signatures.map((signature) => ({ ...signature, title: `signature ${signature.name}`, body: mainBody, signature })),
  { title: "the whole graph", body: mainBody, isWhole: true, inputs: portsOf(mainBody, "Placeholder"), outputs: [] },
  ...functionBodies.map((body) => ({
    title: `function ${body.name}`,
    body,
    isWhole: true,
    inputs: portsOf(body, "Argument"),
    outputs: body.results.map((tensor, place) => ({ name: `result ${place}`, type: "", tensor })),
  })),
];
flows.forEach((flow, number) => Object.assign(flow, { number }));

// The positions of the nodes that a flow computes. An input takes the place of what leads up to it.
function neededNodes(flow) {
  const { nodes } = flow.body;
  if (flow.isWhole) return new Set(nodes.keys());
  const given = new Set(flow.inputs.map((port) => `${port.tensor}`));
  const needed = new Set();
  const need = (tensor) => given.has(`${tensor}`) || needed.add(tensor[0]);
  for (const port of flow.outputs) need(port.tensor);
  for (const position of needed) {
    nodes[position].inputs.forEach(need);
    for (const earlier of nodes[position].after) need([earlier, 0]);
  }
  return needed;
}

// By id, with each after those that it reads. A node's id is its position.
function itemsOf(flow) {
  if (flow.items) return flow.items;
  const { nodes } = flow.body;
  const items = (flow.items = new Map());
  const given = new Map();
  const add = (id, item) => items.set(id, { id, inputs: [], after: [], readers: [], ...item }).get(id);
  const sourceOf = ([position, output]) => {
    const input = given.get(`${position},${output}`);
    return input ? { item: input, output: 0 } : { item: items.get(`${position}`), output };
  };
  flow.inputs.forEach(({ name, type, tensor }, place) => {
    const id = tensor[1] === 0 && !given.has(`${tensor}`) ? `${tensor[0]}` : `in${place}`;
    given.set(`${tensor}`, add(id, { kind: "input", name, types: [type], node: nodes[tensor[0]] }));
  });
  for (const position of [...neededNodes(flow)].sort((a, b) => a - b)) {
    const node = nodes[position];
    const input = items.get(`${position}`);
    if (input && node.types.length <= 1) continue;
    // The input took the place of one output, and the node is still needed for others.
    if (input && items.delete(input.id)) items.set((input.id = `in${position}:0`), input);
    const after = node.after.map((earlier) => sourceOf([earlier, 0]).item);
    add(`${position}`, { kind: "node", name: node.name, types: node.types, node, inputs: node.inputs.map(sourceOf), after });
  }
  flow.outputs.forEach(({ name, type, tensor }, place) =>
    add(`out${place}`, { kind: "output", name, types: [type], inputs: [sourceOf(tensor)] }));
  for (const item of items.values()) {
    for (const { item: source, output } of item.inputs) source.readers.push({ item, output });
  }
  return items;
}

// Where the graph view shows a node of a body: in `flow` if that has it, or else in the first that does.
function placeOfNode(body, position, flow) {
  const id = `${position}`;
  const home = [flow, ...flows].find((each) => each?.body === body && itemsOf(each).has(id));
  return { view: "graph", flow: home.number, item: id };
}

// The first constant on the way back from a node, through the first input of each of these ops.
function constantBehind(position, passedOps = ["Identity"]) {
  let node = mainBody.nodes[position];
  while (passedOps.includes(node.op) && node.inputs.length) node = mainBody.nodes[node.inputs[0][0]];
  return node.op === "Const" ? attributeOf(node, "value") : undefined;
}

// An Estimator has its classes only as an output.
function findClasses() {
  const listed = signatures.flatMap((each) => each.outputs).find((port) => port.name === "all_classes");
  if (data.classes.length || !listed) return data.classes;
  return constantBehind(listed.tensor[0], ["Identity", "Tile", "ExpandDims"])?.values ?? [];
}
const classes = findClasses();

