// Shows the view that the address names. Each is made when it is first asked for, and then kept.
const views = [
  { name: "overview", title: "Overview", make: overviewView },
  { name: "graph", title: "Graph", make: graphView },
  data.forests.length > 0 && { name: "trees", title: "Trees", make: treesView },
  holdings.length > 0 && { name: "values", title: "Learned values", make: valuesView },
].filter(Boolean);

function showPlace() {
  const place = currentPlace();
  const view = views.find(({ name }) => name === place.view) ?? views[0];
  if (!view.section) {
    Object.assign(view, view.make());
    view.section = document.querySelector("main").appendChild(html("section", { id: view.name }, view.content));
  }
  for (const each of views) {
    each.tab.setAttribute("aria-current", each === view);
    if (each.section) each.section.hidden = each !== view;
  }
  view.tab.href = addressOf({ ...place, view: view.name }); // A tab leads back to where its view was left.
  view.show?.(place);
}

document.title = document.querySelector("h1").textContent = data.title;
for (const view of views) view.tab = document.querySelector("nav").appendChild(link({ view: view.name }, view.title));
addEventListener("hashchange", showPlace);
addEventListener("click", (event) => revisit(event.target.closest("a")?.getAttribute("href")));
showPlace();
