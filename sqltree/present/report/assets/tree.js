// The collapsible drawing of a tree.

const WIDTH = 196, ACROSS = 48, GAP = 10, MARGIN = 20, TRUNK = 22, PORT = 27;
const FIRST_VIEW = 31, FIRST_LEVELS = 3, MIN_ZOOM = 0.8, MAX_CARDS = 5000, PAGE = 50, LONG_PHRASE = 28;

let nodes, root, selected, visible = [], zoom = 1, size = [0, 0];

// Turns the positions by which a tree's nodes name their parents and terms into references.
function link(tree) {
  for (const node of tree.nodes) {
    node.parent = tree.nodes[node.parent];
    node.terms = node.terms.map((at) => tree.terms[at]);
    node.weight = Math.min(node.weight, node.parent?.weight ?? Infinity);
    node.condition = node.phrases.join("");
    node.children = [];
    node.paged = PAGE;
    node.parent?.children.push(node);
  }
  for (const node of tree.nodes) {
    if (node.children.length > PAGE) node.children.sort((a, b) => b.weight - a.weight);
  }
}

// A small tree opens whole. Of a larger one, as much opens as can be seen without scrolling down; with `by`,
// the tree of all rows, into which nothing flowed, stays closed.
function showTree(tree) {
  nodes = tree.nodes;
  root = nodes[0];
  selected ??= root;
  byId("legend").replaceChildren(...tree.legend.map(([colour, label]) => element("li", "text", painted("swatch", colour), label)));
  const isSmall = nodes.length <= FIRST_VIEW;
  let cards = FIRST_VIEW;
  do {
    if (isSmall) openHeaviest(MAX_CARDS, Infinity);
    else openHeaviest(cards, FIRST_LEVELS, (node) => node.flow);
    draw();
  } while (!isSmall && size[1] * MIN_ZOOM > byId("viewport").clientHeight && (cards -= 2) > 0);
  select(root);
  setZoom(Math.max(MIN_ZOOM, fitting()));
  byId("viewport").scrollTo(0, 0);
}

// Drawing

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
  if (node.small) card.append(element("div", "outcome", node.small));
  card.title = `${node.condition} → ${node.prediction}`;
  card.setAttribute("aria-label", `${node.condition}: ${node.prediction}, ${node.size}`);
  card.classList.toggle("empty", !node.weight);
  card.classList.toggle("match", Boolean(node.isMatch));
  if (node.children.length) {
    card.append(element("span", "toggle"));
  } else {
    card.classList.add("leaf");
    card.style.setProperty("--colour", node.colour);
  }
  return card;
}

// A split with very many branches shows them a page at a time, heaviest first.
function branches(node) {
  if (!node.open) return [];
  const shown = node.children.filter((child, at) => at < node.paged || child.isRevealed);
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
    if (child.colour) path.style.stroke = child.colour;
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
}

// Moving about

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

function openDownTo(node) {
  for (let each = node; each.parent; each = each.parent) each.isRevealed = each.parent.open = true;
}

function reveal(node, focus) {
  openDownTo(node);
  draw();
  const viewport = byId("viewport");
  viewport.scrollTo((node.x + WIDTH / 2) * zoom - viewport.clientWidth / 2, node.y * zoom - viewport.clientHeight / 3);
  select(node, focus);
}

// Makes a change, and leaves the selected node where it stood on the screen, or as near as is in view.
function keepingPlace(change) {
  const viewport = byId("viewport");
  if (selected.isPager) select(selected.parent);
  const left = selected.x * zoom - viewport.scrollLeft, top = selected.y * zoom - viewport.scrollTop;
  change();
  const within = (offset, room) => Math.max(0, Math.min(offset, room));
  viewport.scrollTo(
    selected.x * zoom - within(left, viewport.clientWidth - WIDTH * zoom - GAP),
    selected.y * zoom - within(top, viewport.clientHeight - selected.height * zoom - GAP),
  );
}

// Input

byId("tree").addEventListener("click", (event) => {
  const node = event.target.closest(".card")?.node;
  if (node?.isPager || event.target.matches(".toggle")) toggle(node);
  else if (node) select(node, true);
});

byId("tree").addEventListener("keydown", (event) => {
  const node = selected, at = visible.indexOf(node);
  const go = (other) => {
    if (other) select(other, true);
  };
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

const TOOLS = {
  expand() {
    openHeaviest(MAX_CARDS, Infinity);
    openDownTo(selected);
    draw();
  },
  collapse() {
    let top = selected;
    while (top.depth > 1) top = top.parent;
    openHeaviest(0, 0);
    draw();
    select(top);
  },
  smaller: () => setZoom(zoom / 1.25),
  larger: () => setZoom(zoom * 1.25),
  fit: () => setZoom(fitting()),
};
for (const [id, change] of Object.entries(TOOLS)) byId(id).addEventListener("click", () => keepingPlace(change));
