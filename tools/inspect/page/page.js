"use strict";
// Whatever comes from the graph enters the page as a text node, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function make(tag, attributes, ...children) {
  const isSvg = ["svg", "g", "rect", "text", "path", "title"].includes(tag);
  const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) element.append(child);
  return element;
}
const table = (rows) => make("table", {}, rows.map((row) => make("tr", {}, row.map((cell) => make("td", {}, cell)))));
const link = (text, action) => make("button", { onclick: action }, text);

function showOverview() {
  const { summary } = data;
  const type = (port) => `${port.layout ?? ""} ${port.dtype} ${port.shape ? `[${port.shape.join(", ")}]` : "?"}`;
  const ports = (side, named) => Object.entries(named).map(([name, port]) => [side, name, type(port)]);
  const facts = Object.entries(summary.metadata);
  if (summary.class_labels.length) facts.push(["classes", summary.class_labels.join(", ")]);
  facts.push(["fingerprint", summary.fingerprint], ["size", `${summary.file_bytes} bytes, ${summary.nodes} nodes`]);
  const cards = Object.entries(summary.signatures).map(([name, each]) =>
    make("div", {}, make("h3", {}, name), table([...ports("in", each.inputs), ...ports("out", each.outputs)])));
  document.title = byId("title").textContent = data.title;
  byId("overview").append(table(facts), make("h2", {}, "Signatures"), make("div", { class: "cards" }, cards));
}

// A node's path is its name cut at slashes. A scope with too many members is cut into runs.
function findPaths() {
  const most = 40;
  const paths = data.nodes.map((node) => node.name.split("/"));
  const isDrawn = (index) => data.nodes[index].op !== "Const";
  const fold = (members, depth) => {
    const groups = new Map();
    for (const index of members.filter((each) => paths[each].length > depth)) {
      const key = paths[index][depth];
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(index);
    }
    const drawn = [...groups.values()].filter((group) => group.some(isDrawn));
    if (drawn.length <= most) return drawn.forEach((group) => fold(group, depth + 1));
    const run = Math.max(most / 2, Math.ceil(drawn.length / (most / 2)));
    for (let start = 0; start < drawn.length; start += run) {
      const part = drawn.slice(start, start + run).flat();
      const label = `${paths[part[0]][depth]} … ${paths[part.at(-1)][depth]}`;
      for (const index of part) paths[index].splice(depth, 0, label);
      fold(part, depth + 1);
    }
  };
  fold([...data.nodes.keys()], 0);
  return paths;
}
const paths = findPaths();

// The boxes of one scope: its members, and what feeds them from outside. Constants are left to
// the details of the nodes that read them.
function boxesOf(scope) {
  const boxes = new Map();
  const isInside = (index) => scope.every((part, depth) => paths[index][depth] === part);
  const boxOf = (index) => {
    const path = paths[index];
    const shared = isInside(index) ? scope.length : scope.findIndex((part, depth) => path[depth] !== part);
    const key = JSON.stringify(path.slice(0, shared + 1));
    if (!boxes.has(key)) {
      boxes.set(key, { path: path.slice(0, shared + 1), outside: !isInside(index), members: new Set(), sources: new Set() });
    }
    boxes.get(key).members.add(index);
    return boxes.get(key);
  };
  data.nodes.forEach((node, index) => {
    if (node.op === "Const" || !isInside(index)) return;
    const box = boxOf(index);
    for (const source of [...node.inputs.map(([input]) => input), ...node.after]) {
      if (data.nodes[source].op !== "Const" && boxOf(source) !== box) box.sources.add(boxOf(source));
    }
  });
  return [...boxes.values()];
}

// Each box goes below its sources, and near them. A wide layer wraps.
function layOut(boxes, perRow) {
  const layerOf = (box) => {
    if (box.layer === undefined) {
      box.layer = 0; // Scopes can form a cycle, though nodes cannot.
      box.layer = Math.max(-1, ...[...box.sources].map(layerOf)) + 1;
    }
    return box.layer;
  };
  const layers = [];
  for (const box of boxes) (layers[layerOf(box)] ??= []).push(box);
  const pull = (box) => [...box.sources].reduce((sum, source) => sum + (source.column ?? 0), 0) / (box.sources.size || 1);
  let rows = 0;
  for (const layer of layers.filter(Boolean)) {
    layer.sort((a, b) => pull(a) - pull(b));
    for (let start = 0; start < layer.length; start += perRow, ++rows) {
      const row = layer.slice(start, start + perRow);
      row.forEach((box, place) => Object.assign(box, { row: rows, column: place + (perRow - row.length) / 2 }));
    }
  }
  return rows;
}

function showScope(scope) {
  const [width, height, across, down] = [150, 40, 162, 70];
  const boxes = boxesOf(scope);
  const perRow = Math.max(2, Math.floor((byId("canvas").clientWidth - 16) / across));
  const rows = layOut(boxes, perRow);
  const x = (box) => (box.column + 0.5) * across;
  const y = (box) => box.row * down + 16;
  const short = (text) => (text.length > 21 ? `${text.slice(0, 9)}…${text.slice(-10)}` : text);
  const edges = boxes.flatMap((box) => [...box.sources].map((from) => make("path", {
    class: "edge",
    d: `M${x(from)} ${y(from) + height} C${x(from)} ${y(from) + down},${x(box)} ${y(box) + height - down},${x(box)} ${y(box)}`,
  })));
  const shapes = boxes.map((box) => {
    const [first] = box.members;
    const isScope = !box.outside && box.members.size > 1;
    const open = () => (isScope ? showScope(box.path) : showNode(first, box.outside));
    return make("g", {
      class: `box${isScope ? " scope" : ""}${box.outside ? " outside" : ""}`,
      transform: `translate(${x(box)} ${y(box)})`,
      tabindex: 0,
      onclick: open,
      onkeydown: (event) => event.key === "Enter" && open(),
    },
      make("title", {}, box.path.join("/")),
      make("rect", { x: -width / 2, width, height, rx: 6 }),
      make("text", { y: 17 }, short(box.path.at(-1))),
      make("text", { y: 32 }, isScope ? `${box.members.size} nodes` : box.outside ? "from outside" : short(data.nodes[first].op)));
  });
  byId("canvas").replaceChildren(make("svg", { width: perRow * across, height: rows * down + 4 }, edges, shapes));
  byId("path").replaceChildren(link("all", () => showScope([])),
    ...scope.flatMap((part, depth) => [" / ", link(part, () => showScope(scope.slice(0, depth + 1)))]));
}

function showNode(index, reveal) {
  const node = data.nodes[index];
  const input = ([source, output]) => {
    const { name, op, types, attrs } = data.nodes[source];
    const value = op === "Const" ? `: ${attrs.find(([key]) => key === "value")?.[1]}` : "";
    return make("p", {}, link(output ? `${name}:${output}` : name, () => showNode(source, op !== "Const")), ` ${types[output] ?? ""}${value}`);
  };
  const part = (title, rows, content) => (rows.length ? [make("h3", {}, title), content] : []);
  if (reveal) showScope(paths[index].slice(0, -1));
  byId("details").replaceChildren(make("h3", {}, node.name), make("div", {}, node.op),
    ...part("Outputs", node.types, table(node.types.map((type, output) => [`${output}`, type]))),
    ...part("Attributes", node.attrs, table(node.attrs)),
    ...part("Inputs", node.inputs, make("div", {}, node.inputs.map(input))));
}

function showMatches() {
  const wanted = byId("search").value.toLowerCase();
  const matches = [...data.nodes.keys()].filter((index) => `${data.nodes[index].name} ${data.nodes[index].op}`.toLowerCase().includes(wanted));
  byId("details").replaceChildren(make("h3", {}, `${matches.length} nodes`),
    ...matches.slice(0, 100).map((index) => make("p", {}, link(data.nodes[index].name, () => showNode(index, true)))));
}

// A split's children are made when it is opened, as a tree can be large.
function treeElement(tree, index, answer, depth) {
  const [text, left, right, missingGoesLeft] = tree[index];
  if (left === undefined) return make("div", { class: "leaf" }, `${answer}${text}`);
  const element = make("details", {}, make("summary", {}, `${answer}${text}`));
  const fill = () => element.children.length === 1 && element.append(
    treeElement(tree, left, missingGoesLeft ? "yes or missing: " : "yes: ", depth + 1),
    treeElement(tree, right, missingGoesLeft ? "no: " : "no or missing: ", depth + 1));
  element.ontoggle = fill;
  element.open = depth < 4;
  if (element.open) fill();
  return element;
}

function showForest(trees, position) {
  const about = data.summary.forests[position];
  const view = make("div", { class: "tree" });
  const show = (index) => trees[index] && view.replaceChildren(treeElement(trees[index], 0, "", 0));
  const chooser = make("input", { type: "number", min: 0, max: trees.length - 1, value: 0, oninput: (event) => show(event.target.value) });
  byId("trees").append(make("h3", {}, about.node),
    make("p", {}, `${about.trees} trees, ${about.leaves} leaves, depth up to ${about.depth}. `, make("label", {}, "Tree ", chooser)), view);
  show(0);
}

showOverview();
showScope([]);
byId("details").append("Click a green scope to open it, or a node for its attributes and shapes.");
byId("search").oninput = showMatches;
byId("learned").append(table(data.learned));
data.forests.forEach(showForest);
for (const [id, items] of [["learned", data.learned], ["trees", data.forests]]) {
  byId(id).hidden = document.querySelector(`a[href="#${id}"]`).hidden = items.length === 0;
}
