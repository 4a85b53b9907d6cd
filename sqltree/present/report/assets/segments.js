// The table of all leaves: it sorts them all, and lists as many as are asked for.

const FIRST_ROWS = 10, MORE_ROWS = 500;

function ruleLink(at) {
  const terms = nodes[at].terms.map((term) => element("span", "term", term.text));
  const parts = terms.flatMap((term, place) => (place ? [" ", element("span", "quiet", "and"), " ", term] : [term]));
  const button = element("button", "link text", ...(parts.length ? parts : [element("span", "term", "all rows")]));
  button.dataset.node = at;
  button.title = "Show in the tree";
  return button;
}

// Returns the function that lists them, which takes the most rows to list.
function showSegments({ rows, first, tested }) {
  const table = byId("segments").querySelector("table"), heads = [...table.tHead.rows[0].cells].slice(1);
  let column = first, direction = -1, listed = FIRST_ROWS;

  // A cell without a figure comes last either way, and ties keep the order that the rows came in.
  function compare([, , a], [, , b]) {
    return (a[column] === null) - (b[column] === null) || direction * (a[column] - b[column]);
  }

  function makeRow([at, cells]) {
    const row = tableRow("", [ruleLink(at)], cells);
    for (const place of tested) row.cells[place + 1].classList.add("tested");
    return row;
  }

  function list(limit = listed) {
    const shown = rows.toSorted(compare).slice(0, limit), rest = rows.length - shown.length;
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[column].setAttribute("aria-sort", direction < 0 ? "descending" : "ascending");
    fillTable(table, shown.map(makeRow));
    byId("listed").textContent = `${shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} are shown.`;
    byId("more").hidden = !rest;
    byId("more").textContent = rest > MORE_ROWS ? `Show ${MORE_ROWS} more` : "Show all";
  }

  heads.forEach((head, place) => head.firstChild.addEventListener("click", () => {
    direction = place === column ? -direction : -1;
    column = place;
    list();
  }));
  byId("more").addEventListener("click", () => {
    listed += MORE_ROWS;
    list();
  });
  list();
  return list;
}
