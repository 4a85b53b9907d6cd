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

function showSegments({ headings, rows, first }) {
  const heads = [...byId("segments").querySelectorAll("thead th")].slice(1);
  let column = first, direction = -1, listed = FIRST_ROWS;

  // A cell without a figure comes last either way, and ties keep the order that the rows came in.
  function compare([, , a], [, , b]) {
    return (a[column] === null) - (b[column] === null) || direction * (a[column] - b[column]);
  }

  function makeRow([at, cells]) {
    const row = tableRow("", [ruleLink(at)], cells);
    headings.forEach((heading, place) => (row.cells[place + 1].dataset.heading = heading));
    row.cells[column + 1].className = "sorted";
    return row;
  }

  function list() {
    const shown = rows.toSorted(compare).slice(0, listed), rest = rows.length - shown.length;
    byId("segments").querySelector("tbody").replaceChildren(...shown.map(makeRow));
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[column].setAttribute("aria-sort", direction < 0 ? "descending" : "ascending");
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
}
