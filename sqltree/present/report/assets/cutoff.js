// The cut-off: what acting on a share of the rows reaches, from the steps of the cumulative gains curve.

const MAX_TAKEN = 200, SAME_SCORE = 1e-11;

const percent = (share) => share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
// It is rounded down, so that as a threshold it takes the rows that it was read from.
const probability = (value, digits) => value.toLocaleString("en", { maximumSignificantDigits: digits, roundingMode: "floor" });
const amount = (value) => value.toLocaleString("en", value < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });

// Rows of one score are taken at random, so positives are interpolated within the step that the share ends in.
function reached(steps, share) {
  const [, allRows, allPositives] = steps.at(-1), rows = share * allRows;
  const at = steps.findIndex(([, upTo]) => upTo >= rows * (1 - 1e-12));
  const [threshold, rowsAfter, positivesAfter] = steps[at], [ceiling, rowsBefore, positivesBefore] = steps[at - 1] ?? [1, 0, 0];
  const part = Math.min(1, (rows - rowsBefore) / (rowsAfter - rowsBefore));
  const positives = positivesBefore + part * (positivesAfter - positivesBefore);
  return { threshold, ceiling, part, rows, positives, allRows, allPositives, tied: rowsAfter - rowsBefore };
}

// Returns the function that shows it, which takes the most segments to list.
function showCutoff({ steps, outcome, unit, isTested, isBinned, plot: [left, right, bottom, top], segments }) {
  let share = byId("share").valueAsNumber / 100;

  function listSegments({ threshold, part }, limit) {
    const taken = segments.filter(([score]) => score >= threshold - SAME_SCORE);
    const rows = taken.slice(0, limit).map(([score, at, cells]) => {
      const isWhole = score > threshold + SAME_SCORE || part > 1 - 1e-9;
      const row = tableRow("", [ruleLink(at)], [isWhole ? "all" : percent(part), ...cells]);
      row.cells[3].classList.toggle("tested", isTested);
      return row;
    });
    fillTable(byId("taken"), rows);
    const count = taken.length === 1 ? "The segment" : `The ${taken.length.toLocaleString("en")} segments`;
    byId("taken-title").textContent = `${count} to act on${taken.length > limit ? `, of which the first ${limit} are shown` : ""}`;
  }

  function show(limit = MAX_TAKEN) {
    const found = reached(steps, share), recall = found.positives / found.allPositives;
    const figures = [
      [unit === "rows" ? "Rows" : "Weight", amount(found.rows), `of ${amount(found.allRows)}`],
      ["Positives reached", amount(found.positives), `of ${amount(found.allPositives)}`],
      ["Precision", percent(found.positives / found.rows), `${percent(found.allPositives / found.allRows)} by chance`],
      ["Cut-off", isBinned ? `${probability(found.threshold, 2)}–${probability(found.ceiling, 2)}` : probability(found.threshold, 4), "lowest probability taken"],
    ];
    const sentence = `The top ${percent(share)} include ${percent(recall)} of all with ${outcome}.`;
    byId("reach").textContent = sentence;
    byId("reached").replaceChildren(...figures.map(([name, value, beside]) =>
      element("div", "", element("dt", "", name), element("dd", isTested ? "tested" : "", `${value} `, element("small", "", beside)))));
    const isTied = !isBinned && found.part < 1 - 1e-9 && found.tied > Math.max(1, found.allRows / 200);
    byId("tied").textContent = isTied ? `Of the rows that tie at the cut-off, ${percent(found.part)} are taken at random.` : "";
    const marker = byId("cutoff").querySelector(".mark circle");
    marker.setAttribute("cx", left + (right - left) * share);
    marker.setAttribute("cy", bottom + (top - bottom) * recall);
    marker.firstChild.textContent = sentence;
    if (segments.length) listSegments(found, limit);
  }

  for (const [moved, other] of [["share", "slider"], ["slider", "share"]]) {
    byId(moved).addEventListener("input", ({ target }) => {
      if (!target.value || !target.validity.valid) return;
      byId(other).value = target.value;
      share = target.valueAsNumber / 100;
      show();
    });
  }
  // What is no share gives way to the one that the figures are for.
  byId("share").addEventListener("change", ({ target }) => (target.value = +(100 * share).toPrecision(12)));
  show();
  return show;
}
