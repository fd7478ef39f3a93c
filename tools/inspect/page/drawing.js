// Draws one scope as SVG. Each box is a link, so it takes the focus and Enter as any link does.
const ruler = document.createElement("canvas").getContext("2d");

// Text that is too wide loses its middle. Returns it with its width.
function fitText(text, font) {
  const widest = 190;
  ruler.font = `${font} system-ui, sans-serif`;
  const letters = [...text];
  for (let kept = 60; ; --kept) {
    const head = Math.floor(kept / 3);
    const shown = letters.length <= kept ? text : `${letters.slice(0, head).join("")}…${letters.slice(head - kept).join("")}`;
    const { width } = ruler.measureText(shown);
    if (width <= widest || kept === 2) return [shown, width];
  }
}

function captionOf({ member, side }) {
  const { item } = member;
  if (item && item.kind !== "node") return `${item.kind} ${item.types[0]}`;
  if (side !== "inside") return side === "entry" ? "from outside" : "to outside";
  return item ? `${item.node.op}${item.node.calls.length ? " ƒ" : ""}` : `${count(member.size, "node")} ▸`;
}

function labelBox(box) {
  const { member, side } = box;
  const [name, nameWidth] = fitText(nameWithin(member, member.parent), "600 13px");
  const [caption, captionWidth] = fitText(captionOf(box), "12px");
  const kind = member.item?.kind ?? "scope";
  Object.assign(box, {
    name, caption, kind,
    width: Math.max(nameWidth, captionWidth) + 22,
    height: 40,
    isStart: side === "entry" || (side === "inside" && (kind === "input" || member.label === "inputs")),
    isEnd: side === "exit" || (side === "inside" && (kind === "output" || member.label === "outputs")),
  });
}

// `placeOf` says where a box leads. `select` marks an item's box and edges, and returns the box's element.
function drawPicture(picture, placeOf, windowWidth, windowHeight) {
  const { boxes, edges } = picture;
  boxes.forEach(labelBox);
  const size = boxes.length ? layOut(picture, windowWidth, windowHeight) : { width: 1, height: 1 };
  for (const edge of edges) {
    edge.element = svg("path", { class: `edge${edge.isControl ? " control" : ""}${edge.isBackward ? " backward" : ""}`, d: edge.path });
  }
  const wires = svg("g", {}, edges.map((edge) => edge.element));
  // The marked edges go last, and so on top of those that share their trunk.
  const mark = (style, box) => {
    for (const { from, to, element } of edges) {
      if (element.classList.toggle(style, from === box || to === box)) wires.append(element);
    }
  };
  let selected;
  const leave = () => {
    mark("near", undefined);
    mark("lit", selected);
  };
  for (const box of boxes) {
    const { member, width, height } = box;
    const enter = () => mark("near", box);
    box.element = svg("a", {
      href: addressOf(placeOf(box)),
      class: `box ${box.kind}${box.side === "inside" ? "" : ` ${box.side}`}`,
      transform: `translate(${box.x} ${box.y})`,
      onmouseenter: enter, onfocus: enter, onmouseleave: leave, onblur: leave,
    },
      svg("title", {}, `${member.label ?? member.path.join("/")} (${captionOf(box)})`),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: box.kind === "input" || box.kind === "output" ? 16 : 4 }),
      svg("text", { y: -3, class: "name" }, box.name),
      svg("text", { y: 13 }, box.caption));
  }
  const arrow = (id) => svg("marker", { id, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto-start-reverse" },
    svg("path", { d: "M0 0 8 4 0 8z" }));
  const element = svg("svg", { viewBox: `0 0 ${size.width} ${size.height}` },
    svg("defs", {}, arrow("arrow"), arrow("lit-arrow")), wires, boxes.map((box) => box.element));
  const select = (item) => {
    selected = item && boxes.find((box) => box.member.item === item);
    for (const box of boxes) box.element.setAttribute("aria-current", box === selected);
    mark("lit", selected);
    return selected?.element;
  };
  return { ...size, element, select };
}

