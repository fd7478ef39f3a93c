// A layered layout, after Sugiyama. An edge that spans layers gets a waypoint in each, which takes
// up room as a box does. So edges bend only between layers, and none passes behind a box.

// Scopes can form a cycle, though nodes cannot. The edge that closes one is laid out backwards.
// Returns the boxes with each before its targets.
function orientEdges(boxes, edges) {
  for (const box of boxes) Object.assign(box, { above: [], below: [] });
  const finished = new Set();
  const seen = new Set();
  const visit = (box) => {
    if (seen.has(box)) return;
    seen.add(box);
    for (const target of box.targets.keys()) visit(target);
    finished.add(box);
  };
  boxes.forEach(visit);
  const order = [...finished].reverse();
  order.forEach((box, place) => Object.assign(box, { place }));
  for (const edge of edges) {
    edge.isBackward = edge.from.place > edge.to.place;
    [edge.upper, edge.lower] = edge.isBackward ? [edge.to, edge.from] : [edge.from, edge.to];
    edge.upper.below.push(edge.lower);
    edge.lower.above.push(edge.upper);
  }
  return order;
}

// What comes in is in the first layer and what goes out in the last. Other boxes keep their edges short.
function assignLayers(order) {
  const first = order.some((box) => box.isStart) ? 1 : 0;
  for (const box of order) box.layer = largest(box.above.map((each) => each.layer + 1), box.isStart ? 0 : first);
  const last = largest(order.map((box) => box.layer + (box.isEnd ? 0 : 1)));
  for (const box of [...order].reverse()) {
    if (box.isEnd && box.below.length === 0) box.layer = last;
    else if (!box.isStart && box.below.length > box.above.length) box.layer = Math.min(...box.below.map((each) => each.layer)) - 1;
  }
}

// Gives each edge its `route`, and returns the layers. Long edges share the waypoints of whichever
// of their ends has more of them, and so run as one trunk.
function routeEdges(boxes, edges) {
  const layers = [];
  const enter = (stop) => {
    (layers[stop.layer] ??= []).push(Object.assign(stop, { before: new Set(), after: new Set() }));
    return stop;
  };
  for (const box of boxes) Object.assign(enter(box), { leaving: [], arriving: [] });
  const longOnes = (box, others) => others.filter((other) => Math.abs(other.layer - box.layer) > 1).length;
  for (const edge of edges) {
    const { upper, lower } = edge;
    const trunk = edge.isBackward ? [] : longOnes(upper, upper.below) >= longOnes(lower, lower.above) ? upper.leaving : lower.arriving;
    edge.route = [upper];
    for (let layer = upper.layer + 1; layer < lower.layer; ++layer) edge.route.push((trunk[layer] ??= enter({ layer })));
    edge.route.push(lower);
    edge.route.slice(1).forEach((stop, previous) => {
      stop.before.add(edge.route[previous]);
      edge.route[previous].after.add(stop);
    });
  }
  return layers.filter(Boolean);
}

const meanOf = (stops, key) => sum([...stops].map((stop) => stop[key])) / stops.size;

function countCrossings(layers) {
  return sum(layers.map((layer) => {
    const passed = [];
    let crossings = 0;
    for (const stop of layer) {
      const ends = [...stop.after].map((next) => next.place);
      for (const end of ends) crossings += passed.filter((other) => other > end).length;
      passed.push(...ends);
    }
    return crossings;
  }));
}

// Sorts each layer by the mean place of its neighbours, down and up in turn, and keeps the best order.
function orderLayers(layers) {
  const number = (layer) => layer.forEach((stop, place) => Object.assign(stop, { place }));
  layers.forEach(number);
  let best = { crossings: Infinity };
  for (let sweep = 0; sweep < 12 && best.crossings > 0; ++sweep) {
    const [side, sequence] = sweep % 2 ? ["after", [...layers].reverse()] : ["before", layers];
    for (const layer of sequence) {
      const moving = layer.filter((stop) => stop[side].size).sort((a, b) => meanOf(a[side], "place") - meanOf(b[side], "place"));
      layer.forEach((stop, place) => stop[side].size && (layer[place] = moving.shift()));
      number(layer);
    }
    const crossings = countCrossings(layers);
    if (crossings < best.crossings) best = { crossings, layers: layers.map((layer) => [...layer]) };
  }
  return best.layers;
}

// Moves a layer's stops as near to their neighbours as their order and sizes allow. Those that would
// overlap are pooled, and move as one to the mean of their wishes.
function alignLayer(layer, neighboursOf) {
  const pools = [];
  let taken = 0;
  for (const stop of layer) {
    stop.offset = taken + stop.breadth / 2;
    taken += stop.breadth;
    const neighbours = neighboursOf(stop);
    const weight = stop.member ? 1 : 3; // A straight trunk matters more than a centred box.
    let pool = { stops: [stop], weight, shift: (neighbours.size ? meanOf(neighbours, "across") : stop.across) - stop.offset };
    while (pools.length && pools.at(-1).shift > pool.shift) {
      const other = pools.pop();
      const total = other.weight + pool.weight;
      pool = { stops: [...other.stops, ...pool.stops], weight: total, shift: (other.shift * other.weight + pool.shift * pool.weight) / total };
    }
    pools.push(pool);
  }
  for (const { stops, shift } of pools) stops.forEach((stop) => Object.assign(stop, { across: stop.offset + shift }));
}

// Gives each stop its centre `across` the flow, and the `start` and `end` of its layer along it.
// Returns the picture's size.
function positionLayers(layers, isSideways) {
  const margin = 16;
  const stops = layers.flat();
  for (const stop of stops) {
    const [breadth, length] = isSideways ? [stop.height, stop.width] : [stop.width, stop.height];
    Object.assign(stop, { across: 0, breadth: (breadth ?? 0) + 12, length: length ?? 0 });
  }
  for (let sweep = 0; sweep < 16; ++sweep) {
    for (const layer of sweep % 2 ? [...layers].reverse() : layers) {
      alignLayer(layer, (stop) => (sweep < 4 ? stop[sweep % 2 ? "after" : "before"] : new Set([...stop.before, ...stop.after])));
    }
  }
  // Means leave a trunk in steps, so last its waypoints line up with the next one.
  for (const layer of [...layers].reverse()) {
    alignLayer(layer, (stop) => new Set([...stop.after].filter((next) => !stop.member && !next.member)));
  }
  const edge = -largest(stops.map((stop) => stop.breadth / 2 - stop.across), -Infinity);
  for (const stop of stops) stop.across += margin - edge;
  let end = margin;
  for (const layer of layers) {
    // Edges that move far across get more room to do so.
    const farthest = largest(layer.flatMap((stop) => [...stop.before].map((other) => Math.abs(other.across - stop.across))));
    const start = layer === layers[0] ? end : end + 24 + Math.min(56, farthest / 9);
    end = start + largest(layer.map((stop) => stop.length));
    for (const stop of layer) Object.assign(stop, { start, end });
  }
  const size = [largest(stops.map((stop) => stop.across + stop.breadth / 2)) + margin, end + margin];
  return isSideways ? size.reverse() : size;
}

// Boxes come with a `width` and a `height`, and `isStart` or `isEnd`. They get a centre, `x` and `y`,
// and edges get a `path`. The flow goes down, or to the right if that fits the window much better.
function layOut({ boxes, edges }, windowWidth, windowHeight) {
  assignLayers(orientEdges(boxes, edges));
  const layers = orderLayers(routeEdges(boxes, edges));
  const fit = ([width, height]) => Math.min(1, windowWidth / width, (2 * windowHeight) / height);
  const isSideways = fit(positionLayers(layers, true)) > 1.15 * fit(positionLayers(layers, false));
  const [width, height] = positionLayers(layers, isSideways);
  const point = (across, along) => (isSideways ? [along, across] : [across, along]);
  const middle = (stop) => (stop.start + stop.end) / 2;
  for (const box of boxes) [box.x, box.y] = point(box.across, middle(box));
  for (const edge of edges) {
    const arrowLength = 7;
    const across = (stop) => stop.across + (edge.isBackward && stop.member ? stop.breadth / 4 : 0);
    const bends = edge.route.slice(1).map((to, previous) => {
      const from = edge.route[previous];
      const [start, end] = edge.isBackward ? [from.end + arrowLength, to.start] : [from.end, to.start - arrowLength];
      const half = (start + end) / 2;
      return `L${point(across(from), start)} C${point(across(from), half)} ${point(across(to), half)} ${point(across(to), end)}`;
    });
    const { upper, lower } = edge;
    edge.path = `M${point(across(upper), middle(upper) + upper.length / 2)} ${bends.join(" ")} L${point(across(lower), middle(lower) - lower.length / 2)}`;
  }
  return { width, height };
}

