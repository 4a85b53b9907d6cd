// On paper nothing can be scrolled or opened, so lists are whole, and the drawing of the tree becomes a table.

const MAX_INDENTS = 16;

function outlineRow(node) {
  const hidden = node.children.length && !node.open ? "Not expanded" : "";
  const cells = node.isPager ? ["", "", "", ""] : [node.id, node.prediction, node.size, [node.small, hidden].filter(Boolean).join(". ")];
  const condition = node.isPager ? node.phrases.join("") : node.condition;
  const row = tableRow(node.children.length ? "" : "leaf", [condition], [node.depth, ...cells]);
  row.cells[0].style.paddingLeft = `${Math.min(node.depth, MAX_INDENTS) * 0.9}em`;
  row.cells[5].className = "prose quiet";
  return row;
}

// Each of `lists` fills a table with at most so many rows, or by default as on the screen.
function preparePrinting(lists) {
  let closed = [], place;
  addEventListener("beforeprint", () => {
    place ??= [scrollY, byId("viewport").scrollLeft, byId("viewport").scrollTop];
    closed.push(...document.querySelectorAll("details:not([open])"));
    for (const each of closed) each.open = true;
    document.documentElement.classList.add("paper");
    for (const list of lists) list(Infinity);
    fillTable(byId("outline"), visible.map(outlineRow));
    fitTables();
  });
  addEventListener("afterprint", () => {
    for (const each of closed.splice(0)) each.open = false;
    document.documentElement.classList.remove("paper");
    for (const list of lists) list();
    fillTable(byId("outline"), []);
    fitTables();
    if (!place) return;
    scrollTo(0, place[0]);
    byId("viewport").scrollTo(place[1], place[2]);
    place = undefined;
  });
}
