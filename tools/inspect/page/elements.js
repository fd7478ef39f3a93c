// What every view builds with. The scripts of this folder are joined into one, in the order of
// tools/CMakeLists.txt. Whatever comes from the graph enters the page as text, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);

// Children may be nested lists. Those that are false or absent are left out, as are such attributes.
function fill(element, attributes, children) {
  const isGiven = (value) => value !== false && value !== undefined;
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (isGiven(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(isGiven)) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replaceContent(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

// A place is all that the page shows, such as {view: "trees", tree: 3}. It is kept in the address,
// so links, Back and bookmarks are the browser's own.
const addressOf = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== undefined))}`;
const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
// The browser reports no visit to the address that it is at, but the view may have been scrolled away.
const revisit = (address) => address === location.hash && dispatchEvent(new Event("hashchange"));
const goTo = (place) => revisit(addressOf(place)) || location.assign(addressOf(place));
const link = (place, ...children) => html("a", { href: addressOf(place) }, children);

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers, least = 0) => numbers.reduce((most, number) => Math.max(most, number), least);
const separated = (items, separator) => items.map((item, place) => [place > 0 && separator, item]);
const shownLabel = (label) => (label === "" ? '""' : label);
const muted = (...children) => html("span", { class: "muted" }, children);
const note = (...children) => html("p", { class: "muted" }, children);
const tableRow = (cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)));
const tableHead = (titles) => html("thead", {}, html("tr", {}, titles.map((title) => html("th", {}, title))));
const table = (rows) => html("table", {}, rows.map(tableRow));

function appendTo(map, key, item) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(item);
}

// Its content is made when it is first opened, as there may be a great deal.
function disclosure(summary, makeContent, isOpen = false) {
  const element = html("details", { open: isOpen }, html("summary", {}, summary));
  const complete = () => element.children.length === 1 && fill(element, {}, [html("div", {}, makeContent())]);
  element.ontoggle = complete;
  if (isOpen) complete();
  return element;
}

// Shows items a page at a time, so that each of any number can be reached. `wrap` makes an element
// of a page's items. With `textOf`, the reader can also filter them.
function pages(items, wrap, { size = 50, textOf } = {}) {
  if (items.length <= size) return wrap(items);
  let found = items;
  let first = 0;
  const content = html("div", {});
  const status = html("span", { role: "status", class: "muted" });
  const show = (start) => {
    if (start < 0 || (start > 0 && start >= found.length)) return;
    first = start;
    const end = Math.min(first + size, found.length);
    status.textContent = found.length ? `${first + 1} to ${end} of ${found.length}` : "Nothing matches";
    previous.setAttribute("aria-disabled", first === 0);
    next.setAttribute("aria-disabled", end === found.length);
    replaceContent(content, wrap(found.slice(first, end)));
  };
  const filter = (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    found = items.filter((item) => textOf(item).toLowerCase().includes(wanted));
    show(0);
  };
  const previous = html("button", { onclick: () => show(first - size) }, "Previous");
  const next = html("button", { onclick: () => show(first + size) }, "Next");
  const field = textOf && html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: filter });
  show(0);
  return html("div", {}, html("div", { class: "bar" }, field, previous, next, status), content);
}

// The first few labels in a line, with a button for the rest.
function labelList(labels, most = 8) {
  const joined = (some) => some.map(shownLabel).join(", ");
  if (labels.length <= most + 1) return joined(labels);
  const text = html("span", {});
  const show = (isWhole) => {
    text.textContent = `${joined(isWhole ? labels : labels.slice(0, most))} `;
    button.textContent = isWhole ? "fewer" : `${labels.length - most} more`;
    button.onclick = (event) => {
      event.preventDefault(); // Within a summary, the click would also fold it.
      show(!isWhole);
    };
  };
  const button = html("button", { class: "inline" });
  show(false);
  return [text, button];
}

function chooser(label, names, onChoice) {
  const select = html("select", { onchange: () => onChoice(select.selectedIndex) }, names.map((name) => html("option", {}, name)));
  return { select, element: html("label", {}, `${label} `, select) };
}

