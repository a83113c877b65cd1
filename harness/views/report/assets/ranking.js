// Who is ahead: a board's ranking, and its head-to-head matrix.
"use strict";

// Past these sizes the cells have only their colour.
const LARGEST_LABELLED_MATRIX = 16;
const LARGEST_PHONE_MATRIX = 4;

const isTied = (entry, other) => entry.tied_with.includes(other.model);
const isUntested = (entry, other) => entry.untested_with.includes(other.model);
const isBeaten = (entry, other) => entry.beaten_by.includes(other.model);
const isRatings = (board) => "bias" in board;
const isNeutral = (board) => board.lower_is_better === null;
const rankedEntries = (board) => board.entries.filter((entry) => entry.rank != null);

// The ranks that an entry is so related to, as "1–3, 5".
function relatedRanks(entries, entry, isRelated) {
  const runs = [];
  let isOpen = false;
  for (const other of entries) {
    if (!isRelated(entry, other)) isOpen = false;
    else if (isOpen) runs.at(-1)[1] = other.rank;
    else if (other.rank !== runs.at(-1)?.[1]) {
      runs.push([other.rank, other.rank]);
      isOpen = true;
    }
  }
  return runs.map((run) => distinct(run).join("–")).join(", ") || "–";
}

function headline(board) {
  const [best, ...rest] = rankedEntries(board);
  if (!best) return `No model has a defined ${board.metric}.`;
  const name = el("b", {}, best.model);
  const score = `${board.metric} ${(isRatings(board) ? formatRating : formatScore)(best.value)}`;
  if (rest.length === 0) return [name, ` scores ${score}.`];
  if (isNeutral(board)) return [name, ` has the highest ${score}, which is not to say the best.`];
  const doubts = [
    [isTied, (rivals) => `these items cannot tell it from ${rivals}`],
    [isUntested, (rivals) => `it is untested against ${rivals}`],
    [isBeaten, (rivals) => `it loses to ${rivals} on the items that they share`],
  ].flatMap(([isRelated, words]) => {
    const names = rest.filter((other) => isRelated(best, other)).map((other) => other.model);
    if (names.length === 0) return [];
    return words(names.length > 3 ? plural(names.length, "other model") : names.join(", "));
  });
  if (doubts.length) return [name, ` ranks first with ${score}, but ${doubts.join(", and ")}.`];
  return [name, ` leads with ${score}, and is ahead of every other model.`];
}

const rankColumn = { title: "#", kind: "rank", key: (e) => e.rank, cell: (e) => e.rank ?? "–" };

function modelColumn(notes = () => "") {
  const cell = (e) => [el("b", {}, e.model), notes(e) && el("small", {}, notes(e))];
  return { title: "Model", kind: "model", key: (e) => e.model, cell };
}

function tieColumns(entries) {
  const column = (title, isRelated) => {
    return { title, kind: "quiet", cell: (e) => relatedRanks(entries, e, isRelated) };
  };
  const [tied, untested] = [column("Tied with", isTied), column("Untested with", isUntested)];
  if (entries.every((e) => e.untested_with.length === 0)) return [tied];
  return entries.some((e) => e.tied_with.length > 0) ? [tied, untested] : [untested];
}

// `scoreIn` gives a row's {value, ci95, reason}, if it has one.
function scoreColumn(title, lowerIsBetter, scoreIn) {
  const cell = (row) => {
    const { value, ci95, reason } = scoreIn(row) ?? {};
    const note = ci95 ? `95% interval ${formatInterval(ci95)}` : reason;
    return el("span", { title: note }, formatScore(value));
  };
  const key = (row) => scoreIn(row)?.value;
  return { title, kind: "number", descending: !lowerIsBetter, key, cell };
}

function rankingCard(board, rowsAre = "Model") {
  const { entries } = board;
  const axis = intervalAxis(entries);
  const leads = (e) => isNeutral(board) || e.rank === 1 || isTied(entries[0], e);
  const metrics = distinct(entries.flatMap((e) => Object.keys(e.metrics ?? {})));
  const others = metrics.filter((metric) => metric !== board.metric);
  const columns = [
    rankColumn,
    { ...modelColumn((e) => e.notes), title: rowsAre },
    { ...scoreColumn(board.metric, board.lower_is_better, (e) => e), kind: "number main" },
    { title: intervalScale(axis), kind: "bar", cell: (e) => intervalBar(axis, e, leads(e)) },
    { title: "95% interval", kind: "quiet", cell: (e) => formatInterval(e.ci95) },
    ...tieColumns(entries),
    ...others.map((m) => scoreColumn(m, board.lower_is_better_in.includes(m), (e) => e.metrics[m])),
  ];
  return card(
    "Ranking",
    "Bars are 95% intervals" +
      (isNeutral(board) ? "" : "; coloured ones are the leader and those tied with it") +
      ". Ties come from paired tests, so two models can differ even where their bars overlap.",
    sortableTable("Ranking", columns, entries),
  );
}

function duelOutcome(a, b) {
  if (isUntested(a, b)) return ["untested", "is untested against"];
  if (isTied(a, b)) return ["tie", "is tied with"];
  return isBeaten(a, b) ? ["loss", "loses to"] : ["win", "beats"];
}

// Rounding must not carry it across the level that decides.
function formatP(p) {
  return p < 0.001 ? "p < 0.001" : `p = ${(p < 0.05 ? Math.min(p, 0.049) : p).toFixed(3)}`;
}

function duelCell(board, row, column, labelled) {
  const [a, b] = [board.entries[row], board.entries[column]];
  if (row === column) return el("td.self");
  const difference = a.value - b.value;
  const [kind, relation] = duelOutcome(a, b);
  const p = board.p[row][column];
  const test = p == null ? "no paired test" : formatP(p);
  const title = `${a.model} ${relation} ${b.model}: ${formatSigned(difference)}, ${test}`;
  return el(`td.${kind}`, { title, "aria-label": title }, labelled && formatSigned(difference));
}

function duelMatrix(board, entries, cell) {
  const labelled = entries.length <= LARGEST_LABELLED_MATRIX;
  const heading = ({ model, rank }, i) =>
    el("th", { scope: "col", title: model }, (labelled || i % 5 === 4) && rank);
  const row = ({ model, rank }, i) => {
    const name = el("th", { scope: "row", title: model }, el("span.rank", {}, rank), model);
    return el("tr", {}, name, entries.map((_, k) => cell(board, i, k, labelled)));
  };
  const matrix = table("table.matrix", [el("td"), entries.map(heading)], entries.map(row));
  matrix.classList.toggle("dense", !labelled);
  matrix.classList.toggle("crowded", labelled && entries.length > LARGEST_PHONE_MATRIX);
  return scroller("Head to head", matrix);
}

function duelLegend() {
  const keys = [swatch("row is better", "--win"), swatch("row is worse", "--loss")];
  return el("p.legend", {}, keys, swatch("tied", "--line"));
}

function headToHeadCard(board) {
  const entries = rankedEntries(board);
  if (entries.length < 2 || isNeutral(board)) return null;
  const untested = entries.some((e) => e.untested_with.length > 0);
  return card(
    "Head to head",
    `Each cell is the row's ${board.metric} minus the column's. It is coloured where a paired ` +
      "test finds the difference real, at the 5% level after Holm's correction." +
      (untested ? " A dashed cell is untested: no test can be made." : ""),
    duelMatrix(board, entries, duelCell),
    duelLegend(),
  );
}

function unrankedCard(rows) {
  if (rows.length === 0) return null;
  const columns = [
    { title: "Run", kind: "model", key: (row) => row.run_dir, cell: (row) => row.run_dir },
    { title: "Why", kind: "prose", cell: (row) => row.reason },
  ];
  const list = sortableTable("Not ranked", columns, rows);
  return card("Not ranked", "Runs that are on no board.", list);
}
