// A board's scores by class and by group. Each card is null when the board has none.
"use strict";

function confusionRow(labels, counts, row) {
  const total = sum(counts) || 1;
  const cell = (count, column) => {
    const share = percent(count / total);
    const title = `${labels[row]} predicted as ${labels[column]}: ${share} of the row`;
    const style = { ...tinted(row === column ? "--win" : "--loss"), "--heat": share };
    return el("td.heat", { title, style }, formatCount(count));
  };
  return el("tr", {}, el("th", { scope: "row" }, labels[row]), counts.map(cell));
}

function confusionMatrix({ labels, counts, classes }) {
  const headings = labels.map((label) => el("th", { scope: "col", title: label }, label));
  const rows = counts.map((cells, row) => confusionRow(labels, cells, row));
  const selection = `The ${labels.length} commonest of ${formatCount(classes)} classes.`;
  return [
    scroller("Confusion matrix", table("table.matrix", [el("td"), headings], rows)),
    classes > labels.length && el("p.caption", {}, selection),
  ];
}

function confusionCard(board) {
  const entries = board.entries.filter((entry) => entry.confusion);
  if (entries.length === 0) return null;
  const models = entries.map((entry) => entry.model);
  return card(
    "Confusion matrix",
    "Rows are the reference and columns the prediction. Shading is the share of the row.",
    switcher("Model", models, (i) => confusionMatrix(entries[i].confusion)),
  );
}

function groupColumn(board, axis, { name, n }) {
  const score = (entry) => entry.groups.find((group) => group.name === name);
  const title = [name, el("small", {}, plural(n, "item"))];
  const column = scoreColumn(title, board.lower_is_better, score);
  const bar = (entry) => intervalBar({ ...axis, ticks: [] }, score(entry) ?? {}, true);
  return { ...column, kind: "number group", cell: (entry) => [column.cell(entry), bar(entry)] };
}

function groupsCard(board) {
  const entries = board.entries.filter((entry) => entry.groups);
  if (entries.length === 0) return null;
  const scores = entries.flatMap((entry) => entry.groups);
  const groups = [...new Map(scores.map((group) => [group.name, group])).values()];
  const axis = intervalAxis(scores);
  const scale = `${formatTick(axis.ticks[0])} to ${formatTick(axis.ticks.at(-1))}`;
  const total = Math.max(...entries.map((entry) => entry.group_count));
  const columns = groups.map((group) => groupColumn(board, axis, group));
  return card(
    "Groups",
    [
      `${board.metric} in each group. Bars are 95% intervals, on a scale from ${scale}.`,
      total > groups.length && ` These are the ${groups.length} largest of ${formatCount(total)}.`,
    ],
    sortableTable("Groups", [rankColumn, modelColumn(), ...columns], entries),
  );
}
