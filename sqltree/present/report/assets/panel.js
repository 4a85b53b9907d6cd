// The panel that describes the selected node.

function fill(id, rows, make) {
  byId(id).hidden = !rows.length;
  byId(id).querySelector("tbody").replaceChildren(...rows.map(make));
}

// A condition, with a button for the rest where its list of categories was cut short.
function expandable({ text, whole }) {
  if (!whole) return [text];
  const words = element("span", "", text), button = element("button", "link whole", "Show all");
  button.addEventListener("click", () => {
    const isShort = words.textContent === text;
    words.textContent = isShort ? whole : text;
    button.textContent = isShort ? "Show fewer" : "Show all";
  });
  return [words, " ", button];
}

function describe(node) {
  const terms = node.terms.length ? node.terms : [{ text: "all rows" }];
  const joint = (at) => (at ? element("span", "quiet", "and ") : "");
  byId("node").hidden = false;
  byId("node-name").textContent = node.name;
  byId("rule").replaceChildren(...terms.map((term, at) => element("li", "text", joint(at), ...expandable(term))));
  byId("sql").textContent = node.terms.map((term) => term.sql).join("\nAND ") || "TRUE";
  byId("copied").textContent = "";
  fill("facts", node.facts, ([name, value]) => tableRow("", [name], [value]));
  fill("classes", node.classes, ([colour, label, ...cells]) => tableRow("", [painted("swatch", colour), label], cells));
  fill("candidates", node.candidates, (each) => tableRow(each.chosen ? "chosen" : "", expandable(each), [each.score]));
  byId("inexact").hidden = !node.candidates.some((each) => each.score.startsWith("≥"));
}

function describeNothing(reason) {
  byId("node").hidden = true;
  byId("node-name").textContent = reason;
}

// A page served over plain HTTP has no clipboard, and a frame may be refused it.
byId("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren(byId("sql"));
  try {
    await navigator.clipboard.writeText(byId("sql").textContent);
    byId("copied").textContent = "Copied.";
  } catch {
    byId("copied").textContent = "The SQL is selected. Press Ctrl+C or ⌘C to copy it.";
  }
  byId("copied").scrollIntoView({ block: "nearest" });
});
