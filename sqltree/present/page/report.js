"use strict";
// The collapsible tree and its panel. Users' text reaches the page through textContent alone.

const WIDTH = 196, ACROSS = 48, GAP = 10, MARGIN = 20, TRUNK = 22, PORT = 27;
const FIRST_VIEW = 31, FIRST_LEVELS = 3, LEAST_ZOOM = 0.8, MOST_CARDS = 5000, PAGE = 50, LONG_PHRASE = 28;

const byId = (id) => document.getElementById(id);
const { nodes, terms } = JSON.parse(byId("model").textContent);
const root = nodes[0];
let visible = [], selected = root, zoom = 1, size = [0, 0];

for (const node of nodes) {
  node.parent = nodes[node.parent];
  node.weight = Math.min(node.weight, node.parent?.weight ?? Infinity);
  node.condition = node.phrases.join("");
  node.children = [];
  node.paged = PAGE;
  node.parent?.children.push(node);
}
for (const node of nodes) {
  if (node.children.length > PAGE) node.children.sort((a, b) => b.weight - a.weight);
}

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

function painted(className, colour) {
  const made = element("span", className);
  made.style.background = colour;
  return made;
}

// The drawing

function makeCard(node) {
  const phrases = node.phrases.map((phrase) => (phrase.length > LONG_PHRASE ? phrase : element("span", "phrase", phrase)));
  const card = element("div", "card", element("div", "condition text", ...phrases));
  card.setAttribute("role", "treeitem");
  card.setAttribute("aria-level", node.depth + 1);
  card.node = node;
  if (node.isPager) {
    card.classList.add("more");
    return card;
  }
  const bar = element("div", "bar");
  for (const [colour, share] of node.bar) bar.appendChild(painted("", colour)).style.width = `${share * 100}%`;
  card.append(bar, element("div", "outcome", element("span", "prediction", node.prediction), element("span", "", node.size)));
  if (node.positives) card.append(element("div", "outcome", node.positives));
  card.setAttribute("aria-label", `${node.condition}: ${node.prediction}, ${node.size}`);
  card.classList.toggle("empty", !node.weight);
  if (node.children.length) {
    card.append(element("span", "toggle"));
  } else {
    card.classList.add("leaf");
    card.style.borderColor = node.colour;
    if (node.weight) card.style.background = `${node.colour}22`;
  }
  return card;
}

// A split with very many branches shows them a page at a time, heaviest first.
function branches(node) {
  if (!node.open) return [];
  const shown = node.children.filter((child, at) => at < node.paged || child.sought);
  const rest = node.children.length - shown.length;
  if (!rest) return shown;
  const phrases = ["Show more branches ", `(${rest.toLocaleString("en")} left)`];
  return [...shown, { isPager: true, phrases, parent: node, depth: node.depth + 1, flow: 0, children: [] }];
}

function draw() {
  visible = [];
  const cards = document.createDocumentFragment();
  for (const pending = [root]; pending.length; ) {
    const node = pending.pop();
    visible.push(node);
    node.card ??= makeCard(node);
    node.shown = branches(node);
    node.shown.toReversed().forEach((child) => pending.push(child));
    if (node.children.length) node.card.setAttribute("aria-expanded", Boolean(node.open));
    cards.append(node.card);
  }
  byId("tree").replaceChildren(cards);
  for (const node of visible) node.height = node.card.offsetHeight;

  // A first child stands level with its parent, and any other below all that came before it.
  let right = 0, bottom = MARGIN - GAP;
  for (const node of visible) {
    node.x = MARGIN + node.depth * (WIDTH + ACROSS);
    node.y = node === node.parent?.shown[0] ? node.parent.y : bottom + GAP;
    right = Math.max(right, node.x + WIDTH);
    bottom = Math.max(bottom, node.y + node.height);
    Object.assign(node.card.style, { left: `${node.x}px`, top: `${node.y}px` });
    node.shown.forEach((child, at) => (child.place = [at + 1, node.shown.length]));
    node.card.setAttribute("aria-posinset", node.place?.[0] ?? 1);
    node.card.setAttribute("aria-setsize", node.place?.[1] ?? 1);
  }
  byId("edges").replaceChildren();
  visible.forEach(drawEdges);
  size = [right + MARGIN, bottom + MARGIN];
  setZoom(zoom);
  const count = visible.filter((node) => !node.isPager).length;
  byId("count").textContent = `Showing ${count.toLocaleString("en")} of ${nodes.length.toLocaleString("en")} nodes`;
}

// Bands as wide as their share of the rows. They leave the parent side by side and never cross.
function drawEdges(node) {
  const widths = node.shown.map((child) => (TRUNK * child.flow) / root.weight);
  const total = widths.reduce((sum, width) => sum + width, 0);
  let used = 0;
  node.shown.forEach((child, at) => {
    const lane = used + widths[at] / 2 - total / 2;
    used += widths[at];
    const x = node.x + WIDTH, y = node.y + PORT + lane, turn = x + ACROSS / 2 - lane;
    const end = child.y + Math.min(PORT, child.height / 2), bend = 14 - lane;
    const route = at ? `H${turn - bend}Q${turn},${y} ${turn},${y + bend}V${end - 12}q0,12 12,12` : "";
    const path = document.createElementNS(byId("edges").namespaceURI, "path");
    path.setAttribute("d", `M${x},${y}${route}H${child.x}`);
    path.setAttribute("stroke", child.edge ?? "#aab3bf");
    path.setAttribute("stroke-width", Math.max(1.5, widths[at]));
    if (!widths[at]) path.setAttribute("stroke-dasharray", "4 3");
    byId("edges").prepend(path);
  });
}

function setZoom(factor) {
  zoom = Math.min(2, Math.max(0.2, factor));
  Object.assign(byId("canvas").style, { transform: `scale(${zoom})`, width: `${size[0]}px`, height: `${size[1]}px` });
  Object.assign(byId("extent").style, { width: `${size[0] * zoom}px`, height: `${size[1] * zoom}px` });
}

function fitting() {
  return Math.min(1.15, byId("viewport").clientWidth / size[0], byId("viewport").clientHeight / size[1]);
}

// Opens the heaviest splits that fit the limits, and closes the others.
function openHeaviest(cards, levels, mayOpen = () => true) {
  for (const node of nodes) node.open = false;
  const splits = nodes.filter((node) => node.children.length);
  // No child outweighs its parent and the sort is stable, so parents come first.
  for (const node of splits.sort((a, b) => b.weight - a.weight)) {
    const cost = Math.min(node.children.length, node.paged);
    node.open = node === root || (node.parent.open && node.depth < levels && cost < cards && mayOpen(node));
    if (node.open) cards -= cost;
  }
  draw();
  let nearest = selected;
  for (let above = selected.parent; above; above = above.parent) if (!above.open) nearest = above;
  select(nearest.card.isConnected ? nearest : root);
}

// The panel

function fill(id, rows, make) {
  byId(id).hidden = !rows.length;
  byId(id).querySelector("tbody").replaceChildren(...rows.map(make));
}

function tableRow(className, heading, cells) {
  const head = element("th", "", ...heading);
  head.scope = "row";
  return element("tr", className, head, ...cells.map((cell) => element("td", "", cell)));
}

function describe(node) {
  const tests = node.terms.map((at) => terms[at]);
  byId("node-name").textContent = node.name;
  byId("rule").replaceChildren(...(tests.length ? tests : [["all rows"]]).map(([text]) => element("li", "text", text)));
  byId("sql").textContent = tests.map(([, sql]) => sql).join("\nAND ") || "TRUE";
  byId("copy").textContent = "Copy";
  fill("facts", node.facts, ([name, value]) => tableRow("", [name], [value]));
  fill("classes", node.classes, ([colour, label, ...cells]) => tableRow("", [painted("swatch", colour), label], cells));
  fill("candidates", node.candidates, ([chosen, test, ...cells]) => tableRow(chosen ? "chosen" : "", [test], cells));
  byId("inexact").hidden = !node.candidates.some(([, , score]) => score.startsWith("≥"));
}

function select(node, focus = false) {
  for (const [each, state] of [[selected, false], [node, true]]) {
    each.card.setAttribute("aria-selected", state);
    if (state) each.card.tabIndex = 0;
    else each.card.removeAttribute("tabindex");
  }
  selected = node;
  if (!node.isPager) describe(node);
  if (focus) node.card.focus({ preventScroll: true });
  if (focus) node.card.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function toggle(node) {
  if (node.isPager) {
    const next = node.parent.children[node.parent.paged];
    node.parent.paged += 4 * PAGE;
    node = next;
  } else {
    node.open = !node.open;
  }
  draw();
  node.shown[0]?.card.scrollIntoView({ block: "nearest", inline: "nearest" });
  select(node, true);
}

function reveal(node, focus) {
  for (let each = node; each.parent; each = each.parent) each.sought = each.parent.open = true;
  draw();
  const viewport = byId("viewport");
  viewport.scrollTo((node.x + WIDTH / 2) * zoom - viewport.clientWidth / 2, node.y * zoom - viewport.clientHeight / 3);
  select(node, focus);
}

// Input

byId("tree").addEventListener("click", (event) => {
  const node = event.target.closest(".card")?.node;
  if (node?.isPager || event.target.matches(".toggle")) toggle(node);
  else if (node) select(node, true);
});

byId("tree").addEventListener("keydown", (event) => {
  const node = selected, at = visible.indexOf(node);
  const go = (other) => other && select(other, true);
  const actions = {
    ArrowDown: () => go(visible[at + 1]),
    ArrowUp: () => go(visible[at - 1]),
    ArrowRight: () => (node.open ? go(node.shown[0]) : toggle(node)),
    ArrowLeft: () => (node.shown.length ? toggle(node) : go(node.parent)),
    Home: () => go(root),
    End: () => go(visible.at(-1)),
    Enter: () => toggle(node),
    " ": () => toggle(node),
  };
  if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in actions)) return;
  event.preventDefault();
  actions[event.key]();
});

byId("find").addEventListener("keydown", (event) => {
  const sought = event.target.value.trim().toLowerCase();
  if (event.key !== "Enter" || event.isComposing || !sought) return;
  const numbered = nodes.filter((node) => sought === `${node.id}` || sought === `node ${node.id}`);
  const worded = nodes.filter((node) => `${node.condition}\n${node.prediction}`.toLowerCase().includes(sought));
  const found = [...new Set([...numbered, ...worded])];
  const next = (found.indexOf(selected) + 1) % found.length;
  if (found.length) reveal(found[next], false);
  byId("count").textContent = found.length ? `Match ${next + 1} of ${found.length}; Enter goes to the next` : "No node matches";
});

const clicks = {
  expand: () => openHeaviest(MOST_CARDS, Infinity),
  collapse: () => openHeaviest(0, 0),
  smaller: () => setZoom(zoom / 1.25),
  larger: () => setZoom(zoom * 1.25),
  fit: () => setZoom(fitting()),
  copy: async () => {
    getSelection().selectAllChildren(byId("sql"));
    await navigator.clipboard.writeText(byId("sql").textContent);
    byId("copy").textContent = "Copied";
  },
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
for (const link of document.querySelectorAll("[data-node]")) {
  link.addEventListener("click", () => {
    byId("explorer").scrollIntoView();
    reveal(nodes[link.dataset.node], true);
  });
}

// A small tree opens whole. Of a larger one, as much opens as can be seen without scrolling down; with `by`,
// the tree of all rows, into which nothing flowed, stays closed.
if (nodes.length <= FIRST_VIEW) {
  clicks.expand();
} else {
  let cards = FIRST_VIEW;
  do openHeaviest(cards, FIRST_LEVELS, (node) => node.flow);
  while (size[1] * LEAST_ZOOM > byId("viewport").clientHeight && (cards -= 2) > 0);
}
setZoom(Math.max(LEAST_ZOOM, fitting()));
