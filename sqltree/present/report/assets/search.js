// Finds nodes by id, by a rule as sqltree prints it anywhere, by some of a rule's conditions, or by a part of their text.

// What stands around a rule in the printed tree, the list of rules and the table of segments.
const BEFORE_RULE = /^[│├└─\s]+|^(?:(?:[<>]?[\d.,e+-]+%?|–)\s{2,})+/;
const AFTER_RULE = / → (?!.* → ).*$|\s{2,}\([^']*\)(?:\s+continued at .*)?$/;

const unbracketed = (text) => text.replace(/[()]/g, "").trim();
const folded = (text) => text.replace(/[\s()]/g, "").toLowerCase();

// A node's whole rule, in each form that someone may have copied.
function spellings(node) {
  const joined = (pick) => node.terms.map(pick).join(" and ");
  const sql = node.terms.map((term) => term.sql).join(" AND ");
  return [
    joined((term) => term.text),
    joined((term) => term.listed ?? term.text),
    joined((term) => term.full ?? term.whole ?? term.text),
    sql,
  ];
}

// The nodes whose rule has all the typed conditions, in any order. Those where it first holds come first.
function withConditions(typed) {
  const known = new Map();
  const formsOf = (term) => {
    if (!known.has(term)) {
      const forms = [term.text, term.listed, term.full, term.whole, term.sql].filter(Boolean);
      known.set(term, forms.flatMap((form) => [form, form.replace(/ or missing\)?$/, "")]).map(folded));
    }
    return known.get(term);
  };
  // A category may hold the word "and", so only one outside quotes separates conditions.
  const wanted = typed.split(/\s+and\s+(?=(?:[^']*'[^']*')*[^']*$)/i).map(folded);
  const found = new Set(nodes.filter((node) => wanted.every((part) => node.terms.some((term) => formsOf(term).includes(part)))));
  return [...found].sort((a, b) => found.has(a.parent) - found.has(b.parent));
}

// The closest matches come first: text that differs only in case or spaces may be another category.
function matches(typed) {
  const queries = [typed, typed.replace(BEFORE_RULE, "").replace(AFTER_RULE, "")];
  const equal = (simplify, forms) => {
    const wanted = queries.map(simplify).filter(Boolean);
    return nodes.filter((node) => forms(node).some((form) => wanted.includes(simplify(form))));
  };
  const lower = typed.toLowerCase();
  const ownTerm = (node) => node.terms.find((term) => !node.parent?.terms.includes(term));
  const words = (node) => [node.condition, node.prediction, ownTerm(node)?.text, ownTerm(node)?.whole];
  return [...new Set([
    ...nodes.filter((node) => lower === `${node.id}` || lower === `node ${node.id}`),
    ...equal(unbracketed, spellings),
    ...equal(unbracketed, (node) => [node.condition]),
    ...equal(folded, (node) => [...spellings(node), node.condition]),
    ...withConditions(typed),
    ...nodes.filter((node) => words(node).join("\n").toLowerCase().includes(lower)),
  ])];
}

let lastSearch = {};

function markMatches(found) {
  const marked = new Set(found);
  for (const node of nodes) {
    node.isMatch = marked.has(node);
    node.card?.classList.toggle("match", node.isMatch);
  }
}

byId("find").addEventListener("input", () => markMatches([]));

byId("find").addEventListener("keydown", (event) => {
  const typed = event.target.value.trim();
  if (event.key !== "Enter" || event.isComposing || !typed) return;
  const isRepeat = lastSearch.typed === typed && lastSearch.root === root;
  const found = isRepeat ? lastSearch.found : matches(typed);
  const next = isRepeat ? (found.indexOf(selected) + 1) % found.length : 0;
  lastSearch = { typed, root, found };
  if (found.length) reveal(found[next], false);
  else describeNothing("No node matches");
  markMatches(found);
  const position = found.length > 1 ? `Match ${next + 1} of ${found.length}; Enter goes to the next` : "One match";
  byId("count").textContent = found.length ? position : "No node matches";
});
