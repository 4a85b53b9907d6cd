// Reads the page's data and shows it.

const { trees, segments } = JSON.parse(byId("model").textContent);
trees.forEach(link);
showTree(trees[0]);
if (segments) showSegments(segments);

byId("member")?.addEventListener("change", (event) => showTree(trees[event.target.selectedIndex]));

document.addEventListener("click", (event) => {
  const rule = event.target.closest("[data-node]");
  if (!rule) return;
  byId("explorer").scrollIntoView();
  reveal(nodes[rule.dataset.node], true);
});
