"use strict";
// What all the scripts share. Users' text reaches the page as text nodes and attributes alone.

const byId = (id) => document.getElementById(id);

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

function tableRow(className, heading, cells) {
  const head = element("th", "", ...heading);
  head.scope = "row";
  return element("tr", className, head, ...cells.map((cell) => element("td", "", cell)));
}

// A table that is wider than its place is stacked, with a heading on each cell, so that no figure is cut off.
function fitTable(table) {
  const isTooWide = () => {
    const { paddingLeft, paddingRight } = getComputedStyle(table.parentElement);
    return table.offsetWidth > table.parentElement.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) + 1;
  };
  // A stacked table is taller, so measuring it unstacked could move the page.
  const place = scrollY;
  table.classList.remove("stacked");
  table.classList.toggle("stacked", isTooWide());
  if (scrollY !== place) scrollTo(0, place);
}

function fitTables() {
  document.querySelectorAll("table.fitted").forEach(fitTable);
}

function fillTable(table, rows) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent), body = element("tbody");
  for (const row of rows) {
    [...row.cells].forEach((cell, at) => (cell.dataset.heading = headings[at]));
    body.append(row);
  }
  table.tBodies[0].replaceWith(body);
  fitTable(table);
}
