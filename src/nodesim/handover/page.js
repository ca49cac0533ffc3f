// Users' text reaches the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const format = (value) =>
  typeof value === "number" && !Number.isInteger(value) ? String(+value.toPrecision(4)) : String(value ?? "");

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function button(text, onclick) {
  return Object.assign(element("button", text), { onclick });
}

function nameOf(id) {
  const node = data.nodes[id];
  const key = data.label ?? Object.keys(node).find((it) => /^(name|label)$/i.test(it));
  return format(node[key] ?? node.node);
}

const linkTo = (id) => button(nameOf(id), () => select(id));
const definitions = (record) =>
  Object.entries(record)
    .filter(([, value]) => value !== null)
    .flatMap(([key, value]) => [element("dt", key), element("dd", format(value))]);

const listed = new Set(data.listed.map(String));
const suggested = data.links.filter((link) => link.predicted);
const edge = (source, target, classes) => ({ data: { source: `${source}`, target: `${target}` }, classes });
const cy = cytoscape({
  container: byId("network"),
  elements: [
    ...Object.keys(data.nodes).map((id) => ({
      data: { id, name: nameOf(id).slice(0, 30) },
      classes: listed.has(id) ? "listed" : "",
    })),
    ...data.edges.map(([source, target]) => edge(source, target, "")),
    ...suggested.map((link) => edge(link.source, link.target, "suggested")),
  ],
  style: [
    { selector: "node", style: { label: "data(name)", width: 14, height: 14, "font-size": 11, "background-color": "#aaa", "min-zoomed-font-size": 6 } },
    { selector: ".listed", style: { "background-color": "#0072b2" } },
    { selector: "edge", style: { width: 1, "line-color": "#ccc", "curve-style": "straight", "target-arrow-shape": data.directed ? "triangle" : "none" } },
    { selector: ".suggested", style: { width: 2, "line-color": "#d55e00", "line-style": "dashed", "target-arrow-color": "#d55e00" } },
    { selector: ".faded", style: { opacity: 0.15 } },
    { selector: ".chosen", style: { "background-color": "#e69f00", width: 22, height: 22 } },
  ],
  layout: { name: "cose", animate: false, randomize: true, numIter: 600, idealEdgeLength: 80, nodeRepulsion: 400000, nodeDimensionsIncludeLabels: true },
  maxZoom: 2,
});

function select(id) {
  const node = cy.getElementById(`${id}`);
  cy.elements().removeClass("chosen faded").not(node.closedNeighborhood()).addClass("faded");
  node.addClass("chosen");
  const own = data.links.filter((link) => link.source == id || (!data.directed && link.target == id));
  const items = own.map((link) =>
    element(
      "li",
      linkTo(link.source == id ? link.target : link.source),
      ` ${format(link.score)}${link.predicted ? "" : " (linked)"}`,
      element("small", link.shared ? `by way of ${link.shared}` : ""),
    ),
  );
  byId("details").replaceChildren(
    element("h2", nameOf(id)),
    element("dl", ...definitions(data.nodes[id])),
    ...(data.links.length ? [element("h2", "Suggestions"), items.length ? element("ol", ...items) : "None is shown."] : []),
  );
}

cy.on("tap", (event) => {
  if (event.target === cy) cy.elements().removeClass("chosen faded");
  else if (event.target.isNode()) select(event.target.id());
});

byId("search").oninput = (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  const found = Object.keys(data.nodes).filter(
    (id) => wanted && Object.values(data.nodes[id]).some((value) => format(value).toLowerCase().includes(wanted)),
  );
  const items = found.slice(0, 15).map((id) => element("li", linkTo(id)));
  byId("matches").replaceChildren(...(items.length || !wanted ? items : ["No shown node matches."]));
};

// A table of pairs, or else of the listed nodes. `ends` are the columns that name a node.
const rows = data.links.length ? [...data.links] : data.listed.map((id) => ({ ...data.nodes[id], node: id }));
const ends = data.links.length ? ["source", "target"] : ["node"];

function drawTable(sortedBy, falling) {
  const keyOf = (row) => (ends.includes(sortedBy) ? nameOf(row[sortedBy]) : (row[sortedBy] ?? ""));
  const order = (a, b) => (typeof a === "number" ? a - b : String(a).localeCompare(b, undefined, { numeric: true }));
  if (sortedBy) rows.sort((a, b) => order(keyOf(a), keyOf(b)) * (falling ? -1 : 1));
  const columns = Object.keys(rows[0] ?? {});
  const heading = (column) => {
    const cell = element("th", button(column, () => drawTable(column, column === sortedBy && !falling)));
    if (column === sortedBy) cell.setAttribute("aria-sort", falling ? "descending" : "ascending");
    return cell;
  };
  const cell = (row, column) => element("td", ends.includes(column) ? linkTo(row[column]) : format(row[column]));
  byId("results").replaceChildren(
    element("tr", ...columns.map(heading)),
    ...rows.map((row) => element("tr", ...columns.map((column) => cell(row, column)))),
  );
}

const [nodes, links, edges] = data.counts;
const part = (shown, total, what) => `${shown.toLocaleString("en")} of ${total.toLocaleString("en")} ${what}`;
document.title = byId("title").textContent = data.about.input ?? "nodesim";
byId("scope").textContent =
  `Showing ${part(Object.keys(data.nodes).length, nodes, "nodes")}, ${part(data.edges.length, edges, "edges among them")}` +
  (links ? ` and ${part(data.links.length, links, "results")}. Dashed links are suggestions.` : ".");
byId("about").replaceChildren(...definitions(data.about));
drawTable();
