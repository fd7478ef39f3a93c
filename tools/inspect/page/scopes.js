// Makes a flow readable. Nodes that only hold weights or pass a value on are left out, and the rest
// are grouped into scopes by the slashes in their names, so that no picture has many boxes.
const MOST_BOXES = 40;
const FEW_BOXES = 20;
const DEEPEST_SCOPE = 32;

// The items that say something about how inputs become outputs.
function essentialItems(flow) {
  const items = [...itemsOf(flow).values()];
  const varying = new Set();
  for (const item of items) {
    if (item.kind === "input" || item.inputs.some((input) => varying.has(input.item))) varying.add(item);
  }
  const isEssential = (item) => !["Const", "Identity", "IdentityN", "NoOp"].includes(item.node.op) &&
    (varying.has(item) || varying.size === 0 || flow.isWhole);
  return items.filter((item) => item.kind !== "node" || isEssential(item));
}

// A member of a scope is an item, or another scope. `path` is what the names in it start with.
const makeScope = (path, members, label) => ({ path, members, label, size: sum(members.map((member) => member.size)) });

function groupByName(members, depth) {
  const groups = new Map();
  for (const member of members) appendTo(groups, depth < DEEPEST_SCOPE && depth < member.path.length ? member.path[depth] : member, member);
  return [...groups.values()].map((group) => {
    const inner = group.length > 1 ? groupByName(group, depth + 1) : group;
    const member = inner.length > 1 ? makeScope(group[0].path.slice(0, depth + 1), inner) : inner[0];
    // What is alone in a scope goes by that scope's name, which is the one that its author chose.
    return Object.assign(member, { namedDepth: depth + 1 });
  });
}

// Ports and large scopes are landmarks, which stay between the runs.
function cutIntoRuns(scope) {
  const isLandmark = (member) => member.size > scope.size / FEW_BOXES ||
    (!scope.parent && (member.label || (member.item && member.item.kind !== "node")));
  const others = scope.members.filter((member) => !isLandmark(member)).length;
  if (others <= MOST_BOXES) return;
  const length = Math.max(FEW_BOXES, Math.ceil(others / FEW_BOXES));
  const runs = [];
  for (const member of scope.members) {
    const run = runs.at(-1);
    if (run && run.length < length && !isLandmark(run[0]) && !isLandmark(member)) run.push(member);
    else runs.push([member]);
  }
  const labelOf = (run) => `${nameWithin(run[0], scope)} … ${nameWithin(run.at(-1), scope)}`;
  scope.members = runs.map((run) => (run.length > 1 ? makeScope(scope.path, run, labelOf(run)) : run[0]));
}

// Opens the scopes that would only cost a click, and cuts too many members into runs.
function balance(scope) {
  for (;;) {
    const opened = scope.members.find((member) => member.members && !member.label &&
      (scope.size <= FEW_BOXES || member.size > 0.75 * scope.size) &&
      scope.members.length + member.members.length <= MOST_BOXES);
    if (!opened) break;
    scope.members = scope.members.flatMap((member) => (member === opened ? member.members : member));
  }
  cutIntoRuns(scope);
  for (const member of scope.members) {
    member.parent = scope;
    if (member.members) balance(member);
  }
}

// Without the start that it shares with all the nodes of the scope.
function nameWithin(member, scope) {
  if (member.label) return member.label;
  if (member.item && member.item.kind !== "node") return member.item.name;
  const shared = member.path.findIndex((part, depth) => part !== scope.path[depth]);
  return member.path.slice(shared, shared < 0 ? undefined : member.namedDepth).join("/");
}

const memberFor = (item) => ({ item, path: item.name.split("/"), size: 1 });

// The tree of a flow's scopes, a list of them, and the member for each item that is drawn.
function outlineOf(flow, showsAll) {
  const key = showsAll ? "wholeOutline" : "outline";
  if (flow[key]) return flow[key];
  const items = showsAll ? [...itemsOf(flow).values()] : essentialItems(flow);
  const members = new Map(items.map((item) => [item, memberFor(item)]));
  const ofKind = (kind) => [...members.values()].filter((member) => member.item.kind === kind);
  const ports = (kind) => (ofKind(kind).length > FEW_BOXES ? [makeScope([], ofKind(kind), `${kind}s`)] : ofKind(kind));
  const groups = groupByName(ofKind("node"), 0);
  const inner = groups.length === 1 && groups[0].members ? groups[0] : { path: [], members: groups };
  const root = makeScope(inner.path, [...ports("input"), ...inner.members, ...ports("output")]);
  balance(root);
  const scopes = [root];
  for (const [number, scope] of scopes.entries()) {
    scope.number = number;
    for (const member of scope.members) if (member.members) scopes.push(member);
  }
  return (flow[key] = { flow, showsAll, root, scopes, members });
}

// From the root down to the member itself.
const lineOf = (member) => (member ? [...lineOf(member.parent), member] : []);

// An item that is not drawn belongs with the nearest that is.
function scopeOfItem(outline, item) {
  const near = new Set([item]);
  for (const each of near) {
    if (outline.members.has(each)) return outline.members.get(each).parent;
    for (const neighbour of each.readers.length ? each.readers : each.inputs) near.add(neighbour.item);
  }
  return outline.root;
}

// The boxes and edges of one scope: its members, the entries that feed them and the exits that they
// feed. `guest` is an item to draw although the outline leaves it out.
function pictureOf(outline, scope, guest) {
  const members = new Map(outline.members);
  if (guest) members.set(guest, { ...memberFor(guest), parent: scope });
  const around = lineOf(scope);
  const standIn = (item) => lineOf(members.get(item)).find((member) => !around.includes(member));
  const boxes = { inside: new Map(), entry: new Map(), exit: new Map() };
  const boxOf = (item, outside) => {
    const member = standIn(item);
    const side = member.parent === scope ? "inside" : outside;
    if (!boxes[side].has(member)) boxes[side].set(member, { member, side, item, targets: new Map() });
    return boxes[side].get(member);
  };
  const isInside = (item) => standIn(item).parent === scope;
  const join = (source, target, isControl) => {
    if (!isInside(source) && !isInside(target)) return;
    const [from, to] = [boxOf(source, "entry"), boxOf(target, "exit")];
    if (from !== to) from.targets.set(to, isControl && (from.targets.get(to) ?? true));
  };

  // An edge passes through the items that are not drawn. IdentityN pairs each output with an input.
  const behind = new Map();
  const sourcesOf = ({ item, output }) => (members.has(item) ? [item]
    : item.node.op === "IdentityN" ? behind.get(item)[output] ?? [] : behind.get(item).flat());
  for (const item of itemsOf(outline.flow).values()) {
    behind.set(item, item.inputs.map((input) => [...new Set(sourcesOf(input))]));
    if (!members.has(item)) continue;
    if (isInside(item)) boxOf(item);
    for (const source of behind.get(item).flat()) join(source, item, false);
    for (const source of item.after) {
      if (members.has(source) && (outline.showsAll || source.readers.length === 0)) join(source, item, true);
    }
  }
  const all = [...boxes.entry.values(), ...boxes.inside.values(), ...boxes.exit.values()];
  return { boxes: all, edges: all.flatMap((from) => [...from.targets].map(([to, isControl]) => ({ from, to, isControl }))) };
}

