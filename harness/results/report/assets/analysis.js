// Why the scores are what they are. Each card is null when a board has nothing for it to show.
"use strict";

const OUTCOME_COLOURS = new Map([
  ["passed", "var(--passed)"],
  ["scored", "var(--passed)"],
  ["wrong", "var(--series-3)"],
  ["failed", "var(--series-3)"],
  ["truncated", "var(--series-1)"],
  ["unparsed", "var(--series-4)"],
  ["timed_out", "var(--series-0)"],
  ["compile_error", "var(--series-6)"],
  ["empty", "var(--series-7)"],
]);

function outcomeColour(outcome, outcomes) {
  const unknown = outcomes.filter((other) => !OUTCOME_COLOURS.has(other));
  const spare = ["var(--series-5)", "var(--ink)", "var(--series-2)", "var(--muted)"];
  return OUTCOME_COLOURS.get(outcome) ?? spare[unknown.indexOf(outcome) % spare.length];
}

// The outcomes on a board: success first, then the losses, commonest first.
function boardOutcomes(board) {
  const total = (outcome) => sum(board.entries.map((e) => e.outcomes[outcome] ?? 0));
  const weight = (outcome) => (isLoss(outcome) ? total(outcome) : Number.MAX_VALUE);
  const outcomes = distinct(board.entries.flatMap((e) => Object.keys(e.outcomes)));
  return outcomes.sort((a, b) => weight(b) - weight(a));
}

const isLoss = (outcome) => outcome !== "passed" && outcome !== "scored";

function lossesCard(board) {
  const outcomes = boardOutcomes(board);
  if (!outcomes.some(isLoss)) return null;
  const count = (e, outcome) => e.outcomes[outcome] ?? 0;
  const colour = (outcome) => ({ "--colour": outcomeColour(outcome, outcomes) });
  const segment = (e, outcome) =>
    count(e, outcome) > 0 &&
    el("i", { title: `${spaced(outcome)}: ${formatCount(count(e, outcome))}`, style: { ...colour(outcome), flex: count(e, outcome) } });
  const countColumn = (outcome) => ({
    title: el("span.key", { style: colour(outcome) }, spaced(outcome)),
    kind: "number",
    descending: true,
    key: (e) => count(e, outcome),
    cell: (e) => (count(e, outcome) ? formatCount(count(e, outcome)) : el("span.quiet", {}, "–")),
  });
  const stack = (e) => el("div.stack", {}, outcomes.map((outcome) => segment(e, outcome)));
  const columns = [rankColumn, modelColumn(), { title: "Share of samples", kind: "bar", cell: stack }];
  return card(
    "Where the losses came from",
    "Every sample, by how it ended. A truncated or unparsed answer may call for other settings, not another model.",
    sortableTable("Outcomes", [...columns, ...outcomes.map(countColumn)], board.entries),
  );
}

function passAtKCard(board) {
  const points = (e) =>
    Object.entries(e.metrics)
      .filter(([name, score]) => /^pass@\d+$/.test(name) && score.value != null)
      .map(([name, { value, ci95 }]) => ({
        x: Number(name.slice("pass@".length)), y: value, ci: ci95,
        note: `${e.model}: ${name} ${formatScore(value)} (${formatInterval(ci95)})`,
      }))
      .sort((a, b) => a.x - b.x);
  const series = board.entries.map((e) => ({ name: e.model, points: points(e) })).filter((s) => s.points.length);
  const ks = distinct(series.flatMap((s) => s.points.map((point) => point.x))).sort((a, b) => a - b);
  if (ks.length < 2) return null;
  return card(
    "pass@k against k",
    "The chance that at least one of k samples passes, with 95% intervals. A model with one sample an item is one point.",
    lineChart({ series, x: axisOf(ks, Math.log), y: linearAxis([0, 1]), xName: "k", yName: "pass@k" }),
  );
}

// The names of the metrics that carry a detail, such as "curve", for any model.
function metricsWith(board, detail) {
  return distinct(board.entries.flatMap((e) => Object.keys(e.metrics).filter((m) => e.metrics[m][detail])));
}

const entriesWith = (board, metric, detail) => board.entries.filter((e) => e.metrics[metric]?.[detail]);

function curveCard(board, metric) {
  const entries = entriesWith(board, metric, "curve");
  const series = entries.map((e) => {
    const { curve, value } = e.metrics[metric];
    const points = curve.x.map((x, i) => ({ x, y: curve.y[i] })).filter((p) => p.x != null && p.y != null);
    return { name: `${e.model} (${formatScore(value)})`, points };
  });
  const { x_name, y_name } = entries[0].metrics[metric].curve;
  const [xName, yName] = [spaced(x_name), spaced(y_name)];
  const axis = (key) => linearAxis([0, 1, ...series.flatMap((s) => s.points.map((p) => p[key]))]);
  const roc = metric.startsWith("roc");
  const title = roc ? "ROC curve" : metric.startsWith("pr_") ? "Precision against recall" : metric;
  const caption = `The legend gives each model's ${metric}.${roc ? " The dashed line is chance." : ""}`;
  return card(title, caption, lineChart({ series, x: axis("x"), y: axis("y"), xName, yName, diagonal: roc }));
}

function histogramsCard(title, caption, panels) {
  const tallest = Math.max(...panels.map(({ bins }) => Math.max(...bins.counts) / sum(bins.counts) || 0));
  return card(title, caption, el("div.multiples", {}, panels.map((p) => histogram(p.name, p.note, p.bins, tallest))));
}

function distributionCards(board) {
  const ofMetric = (metric) =>
    histogramsCard(
      `Distribution: ${metric}`,
      "The number of values in each bin. Each model has bins of its own.",
      entriesWith(board, metric, "distribution").map((e) => ({ name: e.model, bins: e.metrics[metric].distribution })),
    );
  const ofItems =
    board.edges &&
    histogramsCard(
      "Score distributions",
      `How each item's own ${board.item_metric} is spread, on one scale for all models.`,
      board.entries.map((e) => ({ name: e.model, note: formatScore(e.value), bins: { edges: board.edges, counts: e.histogram } })),
    );
  return [ofItems, metricsWith(board, "distribution").map(ofMetric)];
}

function confusionTable({ labels, counts }) {
  const row = (cells, i) => {
    const total = sum(cells) || 1;
    const cell = (count, k) =>
      el("td.heat", {
        title: `${labels[i]} predicted as ${labels[k]}: ${formatCount(count)} (${percent(count / total)} of the row)`,
        style: { "--heat": percent(count / total), "--colour": i === k ? "var(--win)" : "var(--loss)" },
      }, formatCount(count));
    return el("tr", {}, el("th", { scope: "row" }, labels[i]), cells.map(cell));
  };
  const headings = labels.map((label) => el("th", { scope: "col", title: label }, label));
  return scroller("Confusion matrix",
    el("table.matrix", {}, el("thead", {}, el("tr", {}, el("td"), headings)), el("tbody", {}, counts.map(row))));
}

function confusionCard(board) {
  const entries = board.entries.filter((e) => e.confusion);
  if (entries.length === 0) return null;
  const holder = el("div");
  const show = (index) => {
    const { confusion } = entries[index];
    const cut = confusion.classes > confusion.labels.length;
    fill(holder, confusionTable(confusion),
      cut && el("p.caption", {}, `The ${confusion.labels.length} commonest of ${formatCount(confusion.classes)} classes.`));
  };
  show(0);
  return card(
    "Confusion matrix",
    "Rows are the reference and columns the prediction. Shading is the share of the row.",
    el("div.controls", {}, choice("Model", "confusion", entries.map((e, i) => [i, e.model]), 0, show)),
    holder,
  );
}

function groupsCard(board) {
  const entries = board.entries.filter((e) => e.groups).map((e) => ({ ...e, groups: new Map(e.groups.map((g) => [g.name, g])) }));
  if (entries.length === 0) return null;
  const groups = [...new Map(entries.flatMap((e) => [...e.groups])).values()];
  const axis = linearAxis(entries.flatMap((e) => [...e.groups.values()].flatMap((g) => [g.value, ...(g.ci95 ?? [])])));
  const groupColumn = ({ name, n }) => {
    const column = scoreColumn([name, el("small", {}, plural(n, "item"))], board.lower_is_better, (e) => e.groups.get(name));
    const bar = (e) => e.groups.has(name) && intervalBar({ ...axis, ticks: [] }, e.groups.get(name), true);
    return { ...column, kind: "number group", cell: (e) => [column.cell(e), bar(e)] };
  };
  const total = Math.max(...entries.map((e) => e.group_count));
  const cut = total > groups.length ? ` These are the ${groups.length} largest of ${formatCount(total)}.` : "";
  return card(
    "Groups",
    `${board.metric} in each group. Bars are 95% intervals, on a scale from ` +
      `${formatTick(axis.ticks[0])} to ${formatTick(axis.ticks.at(-1))}.${cut}`,
    sortableTable("Groups", [rankColumn, modelColumn(), ...groups.map(groupColumn)], entries),
  );
}
