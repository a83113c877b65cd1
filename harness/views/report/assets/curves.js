// Training curves: a board's score against the step, for each name that has checkpoints.
"use strict";

const CURVE_CAPTION = "Bands are 95% intervals, each for its own step.";
const shortNumber = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 6,
});

// A name has the same colour in every chart.
function stepSeries({ name, points }) {
  const names = distinct(report.boards.flatMap(({ curves = [] }) => curves.map((c) => c.name)));
  const point = ({ step, value, ci95 }) => {
    const note = `${name}@${step}: ${formatScore(value)} (${formatInterval(ci95)})`;
    return { x: step, y: value, ci: ci95, note };
  };
  const scored = points.filter((each) => each.value != null);
  return { name, colour: names.indexOf(name), banded: true, points: scored.map(point) };
}

// Steps are whole, and so are their ticks.
function stepAxis(steps) {
  const [first, last] = extent(steps);
  const ticks = niceTicks(first, Math.max(last, first + 1), Math.min(5, last - first || 1));
  return { ...axisOf(ticks), format: shortNumber.format };
}

function trainingChart(board) {
  const series = board.curves.map(stepSeries);
  const points = series.flatMap((each) => each.points);
  const y = linearAxis(points.flatMap((point) => [point.y, ...(point.ci ?? [])]));
  const yName = board.metric + (board.lower_is_better ? " (lower is better)" : "");
  const doubts = board.curves
    .filter(({ differences }) => differences.length > 0)
    .map(({ name, differences }) => `The steps of ${name} differ in ${differences.join(" and ")}.`);
  return [
    lineChart({ series, x: stepAxis(points.map((point) => point.x)), y, xName: "step", yName }),
    doubts.map((doubt) => el("p.caption", {}, doubt)),
  ];
}

function trainingCard(board) {
  if (!board.curves) return null;
  const caption = `${CURVE_CAPTION} Only a curve's last step is ranked.`;
  return card("Training curve", caption, trainingChart(board));
}

// `nameOf` gives a board's title.
function trainingOverview(boards, nameOf) {
  const title = (board) => el("h3", {}, nameOf(board), " ", el("small", {}, itemsOf(board)));
  const panel = (board) => el("div", {}, title(board), trainingChart(board));
  const panels = boards.filter((board) => board.curves).map(panel);
  if (panels.length === 0) return null;
  return card("Training curves", CURVE_CAPTION, el("div.curves", {}, panels));
}
