// The graph view. Its place has a `flow`, and an `item` that is selected or a `scope` that is open.
function graphView() {
  let shown = {};
  let drawing;
  let scale = 1;
  const canvas = html("div", { id: "canvas" });
  const details = html("aside", { id: "details", "aria-label": "Details" });
  const trail = html("nav", { id: "trail", "aria-label": "Open groups" });
  const within = (more) => ({ view: "graph", flow: shown.flow.number, all: shown.outline.showsAll ? 1 : undefined, ...more });
  const placeOfItem = (item) => within({ item: item.id });

  const zoom = (wanted) => {
    const centre = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
    const growth = Math.min(2, Math.max(0.05, wanted)) / scale;
    scale *= growth;
    fill(drawing.element, { width: drawing.width * scale, height: drawing.height * scale }, []);
    canvas.scrollTo(centre[0] * growth - canvas.clientWidth / 2, centre[1] * growth - canvas.clientHeight / 2);
  };
  const widthScale = () => Math.min(1, (canvas.offsetWidth - 20) / drawing.width);
  const wholeScale = () => Math.min(widthScale(), (canvas.offsetHeight - 4) / drawing.height);

  const draw = ({ outline, scope, guest }) => {
    const readable = 0.7;
    const placeOf = ({ member, side, item }) => (member.members && side === "inside" ? within({ scope: member.number }) : placeOfItem(item));
    drawing = drawPicture(pictureOf(outline, scope, guest), placeOf, canvas.clientWidth, canvas.clientHeight);
    replaceContent(canvas, drawing.element);
    zoom(wholeScale() >= 0.85 ? wholeScale() : Math.max(readable, widthScale()));
    canvas.scrollTo(0, 0);
    canvas.querySelector(".box")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    replaceContent(trail, separated(lineOf(scope).map((each) =>
      link(within({ scope: each.number }), each.parent ? nameWithin(each, each.parent) : outline.flow.title)), " › "));
  };

  const results = html("div", { id: "results" });
  const matches = () => search(finder.value.trim().toLowerCase(), shown.flow);
  const listMatches = () => replaceContent(results, finder.value.trim() !== "" && describeMatches(matches()));
  const finder = html("input", {
    id: "search", type: "search", placeholder: "Find a name or an op", "aria-label": "Find a name or an op",
    oninput: listMatches,
    onclick: listMatches,
    onkeydown: ({ key }) => {
      const [best] = key === "Enter" && finder.value.trim() ? matches() : [];
      if (best) goTo(best.place());
      if (key === "ArrowDown") listMatches();
    },
  });
  const flowChooser = chooser("Show", flows.map((flow) => flow.title), (flow) => goTo(within({ flow })));
  const allBox = html("input", { type: "checkbox", onchange: () => goTo(within({ all: allBox.checked ? 1 : undefined, item: shown.item?.id })) });
  const button = (text, label, scaleOf) => html("button", { "aria-label": label, onclick: () => zoom(scaleOf()) }, text);

  const show = (place) => {
    const flow = flows[place.flow] ?? flows[0];
    const outline = outlineOf(flow, Boolean(place.all));
    const item = itemsOf(flow).get(place.item);
    const scope = item ? scopeOfItem(outline, item) : outline.scopes[place.scope] ?? outline.root;
    const guest = outline.members.has(item) ? undefined : item;
    const isFirst = !shown.flow;
    const isDrawn = scope === shown.scope && guest === shown.guest;
    shown = { flow, outline, scope, item, guest };
    flowChooser.select.selectedIndex = flow.number;
    allBox.checked = outline.showsAll;
    replaceContent(results);
    if (!isDrawn) draw(shown);
    replaceContent(details, item ? describeItem(flow, item, placeOfItem) : describeFlow(flow));
    details.scrollTo(0, 0);
    const box = drawing.select(item);
    box?.scrollIntoView({ block: "nearest", inline: "nearest" });
    // The link that led here may be gone, and the keyboard would then start again from the top.
    if (!isFirst && document.activeElement === document.body) (box ?? trail.lastElementChild).focus({ preventScroll: true });
  };
  const controls = html("div", { class: "bar" }, flowChooser.element, html("label", {}, allBox, " Every node"),
    html("span", {}, button("−", "Zoom out", () => scale / 1.25), " ", button("+", "Zoom in", () => scale * 1.25), " ", button("Fit", "Fit", wholeScale)), finder);
  return { show, content: [controls, results, trail, html("div", { class: "panes" }, canvas, details)] };
}

