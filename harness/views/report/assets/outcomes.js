// How a board's samples ended: passed, wrong, truncated, timed out and so on.
"use strict";

const OUTCOME_COLOURS = new Map([
  ["passed", "--passed"],
  ["scored", "--passed"],
  ["wrong", "--series-3"],
  ["failed", "--series-3"],
  ["truncated", "--series-1"],
  ["unparsed", "--series-4"],
  ["timed_out", "--series-0"],
  ["compile_error", "--series-6"],
  ["empty", "--series-7"],
]);
const SPARE_COLOURS = ["--series-5", "--ink", "--series-2", "--muted"];

const isLoss = (outcome) => outcome !== "passed" && outcome !== "scored";
const outcomeCount = (entry, outcome) => entry.outcomes[outcome] ?? 0;

// Success first, then the losses, commonest first.
function boardOutcomes(board) {
  const total = (outcome) => sum(board.entries.map((entry) => outcomeCount(entry, outcome)));
  const weight = (outcome) => (isLoss(outcome) ? total(outcome) : Number.MAX_VALUE);
  const outcomes = distinct(board.entries.flatMap((entry) => Object.keys(entry.outcomes)));
  return outcomes.sort((a, b) => weight(b) - weight(a));
}

// A map from each outcome to the name of its colour.
function outcomeColours(outcomes) {
  let spares = 0;
  const spare = () => SPARE_COLOURS[spares++ % SPARE_COLOURS.length];
  return new Map(outcomes.map((outcome) => [outcome, OUTCOME_COLOURS.get(outcome) ?? spare()]));
}

function outcomeStack(entry, colours) {
  const segment = ([outcome, colour]) => {
    const count = outcomeCount(entry, outcome);
    const title = `${spaced(outcome)}: ${formatCount(count)}`;
    return count > 0 && el("i", { title, style: { ...tinted(colour), flex: count } });
  };
  return el("div.stack", {}, [...colours].map(segment));
}

function outcomeColumn([outcome, colour]) {
  const count = (entry) => outcomeCount(entry, outcome);
  return {
    title: swatch(spaced(outcome), colour),
    kind: "number",
    descending: true,
    key: count,
    cell: (entry) => (count(entry) ? formatCount(count(entry)) : el("span.quiet", {}, "–")),
  };
}

function lossesCard(board) {
  const outcomes = boardOutcomes(board);
  if (!outcomes.some(isLoss)) return null;
  const colours = outcomeColours(outcomes);
  const columns = [
    rankColumn,
    modelColumn(),
    { title: "Share of samples", kind: "bar", cell: (entry) => outcomeStack(entry, colours) },
    ...[...colours].map(outcomeColumn),
  ];
  const keys = [...colours].map(([outcome, colour]) => swatch(spaced(outcome), colour));
  return card(
    "Where the losses came from",
    "Every sample, by how it ended. A truncated or unparsed answer may call for other settings, " +
      "not another model.",
    sortableTable("Outcomes", columns, board.entries),
    el("p.legend.narrow-only", {}, keys),
  );
}
