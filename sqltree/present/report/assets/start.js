// Reads the page's data and shows it.

const { trees, segments, cutoff } = JSON.parse(byId("model").textContent);
trees.forEach(link);
showTree(trees[0]);
const lists = [];
if (segments) lists.push(showSegments(segments));
if (cutoff) lists.push(showCutoff(cutoff));
preparePrinting(lists);
fitTables();
addEventListener("resize", fitTables);
document.addEventListener("toggle", fitTables, true);

byId("member")?.addEventListener("change", (event) => showTree(trees[event.target.selectedIndex]));

// The jump from a rule to its node is an entry in the history, so that Back returns to the rule.
let lastRule;
document.addEventListener("click", (event) => {
  const rule = event.target.closest("[data-node]");
  if (!rule) return;
  lastRule = rule;
  history.pushState({ node: rule.dataset.node }, "");
  byId("explorer").scrollIntoView();
  reveal(nodes[rule.dataset.node], true);
});
addEventListener("popstate", ({ state }) => {
  if (state) reveal(nodes[state.node], false);
  else lastRule?.focus({ preventScroll: true });
  lastRule = undefined;
});
